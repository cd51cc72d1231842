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
template <class Compare>
HWY_INLINE std::uint64_t compare_all(const char* block, char value, Compare compare) {
  const simd::CappedTag<std::int8_t, block_bytes> tag;
  const auto pattern = simd::Set(tag, static_cast<std::int8_t>(value));
  std::uint64_t mask = 0;
  for (std::size_t offset = 0; offset < block_bytes; offset += simd::Lanes(tag)) {
    const auto bytes = simd::LoadU(tag, reinterpret_cast<const std::int8_t*>(block) + offset);
    std::uint64_t bits = 0;
    simd::StoreMaskBits(tag, compare(bytes, pattern), reinterpret_cast<std::uint8_t*>(&bits));
    mask |= bits << offset;
  }
  return mask;
}

HWY_INLINE std::uint64_t find_all(const char* block, char wanted) {
  return compare_all(block, wanted,
                     [](auto bytes, auto pattern) HWY_ATTR { return simd::Eq(bytes, pattern); });
}

HWY_INLINE std::uint64_t find_unordinary(const char* block) {
  return compare_all(block, first_ordinary,
                     [](auto bytes, auto limit) HWY_ATTR { return simd::Lt(bytes, limit); });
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
  std::uint64_t in_text;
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
    return {delimiters & unquoted, (returns | feeds) & unquoted, line_ends, in_text};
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

// Watches for a cell that may need unquoting or trimming. Most files have none.
class CellEdges {
 public:
  HWY_INLINE void add(const char* bytes, const Block& block) {
    const std::uint64_t unordinary = find_unordinary(bytes) & block.in_text & ~block.cell_ends;
    found_ |= unordinary & (block.cell_ends << 1 | after_end_);
    found_ |= block.cell_ends & (unordinary << 1 | after_unordinary_);
    after_end_ = block.cell_ends >> 63;
    after_unordinary_ = unordinary >> 63;
  }

  bool all_bare() const { return found_ == 0; }

 private:
  std::uint64_t found_ = 0;
  std::uint64_t after_end_ = 1;
  std::uint64_t after_unordinary_ = 0;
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

// Writes the offset of each set bit's byte, and garbage after them as append_each() does.
HWY_INLINE std::uint32_t* append_offsets(std::uint32_t* out, std::uint64_t mask, std::uint32_t block_offset) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3  // where compressing a vector is one instruction
  constexpr std::uint32_t lanes = 16;
  const simd::FixedTag<std::uint32_t, lanes> tag;
  auto offsets = simd::Add(simd::Iota(tag, 0), simd::Set(tag, block_offset));
  for (std::uint32_t first = 0; first < block_bytes; first += lanes) {
    const std::uint64_t bits = mask >> first & 0xFFFF;
    simd::StoreU(simd::CompressBits(offsets, reinterpret_cast<const std::uint8_t*>(&bits)), tag, out);
    out += std::popcount(bits);
    offsets = simd::Add(offsets, simd::Set(tag, lanes));
  }
  return out;
#else
  return append_each<5>(out, mask, [&](std::uint64_t rest) HWY_ATTR {
    return block_offset + std::countr_zero(rest | 1ULL << 63);  // never zero, which would cost a branch
  });
#endif
}

// Up to the first quote or CR, every LF ends a row and there is nothing else to track.
HWY_INLINE WholeRows measure_plain_rows(std::string_view text, char separator) {
  const char quote = separator == no_separator ? '\r' : '"';
  std::size_t offset = 0;
  std::size_t lines = 0;
  for (; offset + block_bytes <= text.size(); offset += block_bytes) {
    const char* const block = text.data() + offset;
    if ((find_all(block, quote) | find_all(block, '\r')) != 0) break;
    lines += std::popcount(find_all(block, '\n'));
  }
  return {lines == 0 ? 0 : text.rfind('\n', offset - 1) + 1, lines};
}

WholeRows measure_rows(std::string_view text, char separator) {
  BlockReader reader(text, separator);
  WholeRows rows = measure_plain_rows(text, separator);
  std::size_t lines = rows.lines;
  for (std::size_t offset = rows.size_bytes; offset < text.size(); offset += block_bytes) {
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
  CellEdges edges;
  std::uint32_t* next_cell = cells;
  std::uint32_t* next_row = rows;
  for (std::uint32_t offset = 0; offset < text.size(); offset += block_bytes) {
    const Block block = reader.read(offset);
    edges.add(text.data() + offset, block);
    const auto earlier_cells = static_cast<std::uint32_t>(next_cell - cells);
    next_row = append_each<2>(next_row, block.row_ends, [&](std::uint64_t rest) HWY_ATTR {
      const std::uint64_t through_first = rest ^ (rest - 1);
      return earlier_cells + std::popcount(block.cell_ends & through_first);
    });
    next_cell = append_offsets(next_cell, block.cell_ends, offset);
  }
  return {{cells, next_cell}, {rows, next_row}, edges.all_bare()};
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
