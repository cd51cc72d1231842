#include "feeders/files/csv_scanner.hpp"

#include <bit>

// Highway compiles this file once for each instruction set, and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "feeders/files/csv_scanner.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tapeline::feeders::HWY_NAMESPACE {
namespace {

namespace simd = hwy::HWY_NAMESPACE;

constexpr std::size_t block_bytes = 64;

// Bit i of every mask in this file stands for byte i of a block.
HWY_INLINE std::uint64_t find_all(const char* block, char wanted) {
  const simd::CappedTag<std::uint8_t, block_bytes> tag;
  const auto pattern = simd::Set(tag, static_cast<std::uint8_t>(wanted));
  std::uint64_t mask = 0;
  for (std::size_t offset = 0; offset < block_bytes; offset += simd::Lanes(tag)) {
    const auto bytes = simd::LoadU(tag, reinterpret_cast<const std::uint8_t*>(block) + offset);
    std::uint64_t bits = 0;
    simd::StoreMaskBits(tag, simd::Eq(bytes, pattern), reinterpret_cast<std::uint8_t*>(&bits));
    mask |= bits << offset;
  }
  return mask;
}

// Sets the bits from each odd set bit up to, but not including, the next.
HWY_INLINE std::uint64_t prefix_xor(std::uint64_t mask) {
  for (int shift = 1; shift < 64; shift *= 2) mask ^= mask << shift;
  return mask;
}

struct Block {
  std::uint64_t cell_ends;
  std::uint64_t row_ends;
  std::uint64_t line_ends;  // also inside quotes, and without the LF of a CRLF
};

// Takes the blocks of a text in order, and carries the quoting from each to the next.
class BlockReader {
 public:
  BlockReader(std::string_view text, char separator) : text_(text), separator_(separator) {}

  HWY_INLINE Block read(std::size_t offset) {
    const char* block = text_.data() + offset;
    const std::size_t remaining = text_.size() - offset;
    const std::uint64_t in_text = remaining < block_bytes ? (1ULL << remaining) - 1 : ~0ULL;
    const std::uint64_t returns = find_all(block, '\r') & in_text;
    const std::uint64_t feeds = find_all(block, '\n') & in_text;
    const std::uint64_t delimiters = (find_all(block, separator_) & in_text) | returns | feeds;
    const std::uint64_t quotes = separator_ == no_separator ? 0 : find_all(block, '"') & in_text;
    const std::uint64_t unquoted = ~find_quoted(quotes, delimiters);
    const std::uint64_t line_ends = returns | (feeds & ~(returns << 1 | after_return_));
    after_return_ = returns >> 63;
    return {delimiters & unquoted, (returns | feeds) & unquoted, line_ends};
  }

 private:
  // Pairs the quotes off. Where that would open one in mid-cell, it is text: drop it and pair again.
  HWY_INLINE std::uint64_t find_quoted(std::uint64_t quotes, std::uint64_t delimiters) {
    std::uint64_t quoted = inside_quotes_;
    while (quotes != 0) {
      const std::uint64_t paired = prefix_xor(quotes) ^ inside_quotes_;
      const std::uint64_t stray = quotes & paired & ~((delimiters | quotes) << 1 | may_open_);
      if (stray == 0) {
        quoted = paired;
        break;
      }
      quotes ^= stray & -stray;
    }
    inside_quotes_ = -(quoted >> 63);
    may_open_ = (delimiters | quotes) >> 63;
    return quoted;
  }

  std::string_view text_;
  char separator_;
  std::uint64_t inside_quotes_ = 0;  // all ones or none
  std::uint64_t may_open_ = 1;
  std::uint64_t after_return_ = 0;
};

// Writes value(bit) for each set bit, in whole groups, so that the usual block takes no branch that
// depends on the data. The surplus is garbage, which the next call overwrites.
template <int GroupSize, class Value>
HWY_INLINE std::uint32_t* append_each(std::uint32_t* out, std::uint64_t mask, Value value) {
  std::uint32_t* const end = out + std::popcount(mask);
  do {
#pragma GCC unroll 8
    for (int index = 0; index < GroupSize; ++index) {
      *out++ = value(mask);
      mask &= mask - 1;
    }
  } while (mask != 0);
  return end;
}

WholeRows measure_rows(std::string_view text, char separator) {
  BlockReader reader(text, separator);
  WholeRows rows;
  std::size_t lines = 0;
  for (std::size_t offset = 0; offset < text.size(); offset += block_bytes) {
    const Block block = reader.read(offset);
    if (block.row_ends != 0) {
      const int bytes_after = std::countl_zero(block.row_ends);
      rows = {offset + block_bytes - bytes_after, lines + std::popcount(block.line_ends << bytes_after)};
    }
    lines += std::popcount(block.line_ends);
  }
  return rows;
}

CsvScanner::Ends list_ends(std::string_view text, char separator, std::uint32_t* cells, std::uint32_t* rows) {
  BlockReader reader(text, separator);
  std::uint32_t* next_cell = cells;
  std::uint32_t* next_row = rows;
  for (std::uint32_t offset = 0; offset < text.size(); offset += block_bytes) {
    const Block block = reader.read(offset);
    const auto earlier_cells = static_cast<std::uint32_t>(next_cell - cells);
    next_row = append_each<2>(next_row, block.row_ends, [&](std::uint64_t rest) HWY_ATTR {
      const std::uint64_t through_first = rest ^ (rest - 1);
      return earlier_cells + std::popcount(block.cell_ends & through_first);
    });
    next_cell = append_each<5>(next_cell, block.cell_ends, [&](std::uint64_t rest) HWY_ATTR {
      return offset + std::countr_zero(rest | 1ULL << 63);  // never zero, which would cost a branch
    });
  }
  return {{cells, next_cell}, {rows, next_row}};
}

}  // namespace
}  // namespace tapeline::feeders::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapeline::feeders {

HWY_EXPORT(measure_rows);
HWY_EXPORT(list_ends);

WholeRows find_whole_rows(std::string_view text, char separator) {
  return HWY_DYNAMIC_DISPATCH(measure_rows)(text, separator);
}

CsvScanner::Ends CsvScanner::scan(std::string_view text, char separator) {
  const std::size_t most_ends = text.size() + text_padding_bytes;
  if (cell_ends_.size() < most_ends) {
    cell_ends_.resize(most_ends);
    row_ends_.resize(most_ends);
  }
  return HWY_DYNAMIC_DISPATCH(list_ends)(text, separator, cell_ends_.data(), row_ends_.data());
}

}  // namespace tapeline::feeders
#endif
