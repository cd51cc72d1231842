#include "feeders/files/short_numbers.hpp"

#include <array>
#include <bit>

#include "feeders/files/digits.hpp"
#include "feeders/files/text.hpp"

// Highway compiles this file once for each instruction set, and picks one at run time. The arithmetic
// has no branches, so that the compiler can give each cell a lane of a vector.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "feeders/files/short_numbers.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tapeline::feeders::HWY_NAMESPACE {
namespace {

using Words = std::array<std::uint64_t, most_short_numbers>;

HWY_INLINE std::uint64_t all_bits_if(bool condition) { return -static_cast<std::uint64_t>(condition); }

// Of sixteen digits. The product is exact, so only the sum can round.
template <bool MayBeLong>
HWY_INLINE double value_of(std::uint64_t high, std::uint64_t low) {
  const auto of_eight = [](std::uint64_t digits) HWY_ATTR {
    return static_cast<double>(static_cast<std::int32_t>(value_of_digits(digits)));
  };
  return MayBeLong ? of_eight(high) * 1e8 + of_eight(low) : of_eight(low);
}

// Takes a cell's first and last eight bytes, which are the same ones if it has no more.
template <bool MayBeLong>
HWY_INLINE double convert(std::uint64_t first, std::uint64_t last, std::uint64_t size, std::uint64_t mark) {
  // The cell in two words, with zeros in front.
  const std::uint64_t is_long = all_bits_if(MayBeLong && size > 8);
  const std::uint64_t spare_bits = -size % 8 * 8;
  std::uint64_t high = to_digits(first) << spare_bits & is_long;
  std::uint64_t low = to_digits(last) << (spare_bits & ~is_long);

  // A 1 in each byte that is not a digit. There may be one such byte, the mark.
  const std::uint64_t high_mark = find_non_digits(high) >> 7;
  const std::uint64_t low_mark = find_non_digits(low) >> 7;
  const std::uint64_t in_low = all_bits_if(low_mark != 0);
  const std::uint64_t in_high = all_bits_if(high_mark != 0);
  const std::uint64_t marks = high_mark | low_mark;
  const std::uint64_t marked = (low & in_low) | (high & in_high);
  const std::uint64_t faults = (in_low & in_high) | (marks & (marks - 1)) | ((marked ^ mark) & marks * 0xFF) |
                               all_bits_if(size - 1 >= 16) | (all_bits_if(size == 1) & marks);

  // The digits before the mark move up over it.
  const std::uint64_t low_moved = ((low_mark << 8) - 1) & in_low;
  const std::uint64_t high_moved = (((high_mark << 8) - 1) & in_high) | in_low;
  low ^= (low ^ (low << 8 | high >> 56)) & low_moved;
  high ^= (high ^ high << 8) & high_moved;

  // Read as digits, the 1 in the mark's place is the power of ten to divide by. With a mark there are at
  // most fifteen digits, which are exact, so the one division rounds correctly.
  const std::uint64_t no_mark = 1ULL << 56 & ~(in_low | in_high);
  const double value = value_of<MayBeLong>(high, low) / value_of<MayBeLong>(high_mark, low_mark | no_mark);
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) | all_bits_if(faults != 0));
}

// Returns whether it converted them all.
template <bool MayBeLong>
HWY_INLINE bool convert_all(const Words& firsts, const Words& lasts, const Words& sizes, std::size_t count,
                            char mark, double* values) {
  const std::uint64_t marks = to_digits(in_every_byte(mark));
  std::uint64_t all_bits = 0;
  for (std::size_t index = 0; index < count; ++index) {
    values[index] = convert<MayBeLong>(firsts[index], lasts[index], sizes[index], marks);
    all_bits |= std::bit_cast<std::uint64_t>(values[index]);
  }
  return all_bits >> 63 == 0;  // only the NaN has a sign
}

bool convert_cells(std::span<const std::string_view> cells, char mark, double* values) {
  Words firsts;
  Words sizes;
  std::uint64_t spans = 0;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    firsts[index] = cells[index].empty() ? 0 : load_word(cells[index].data());
    sizes[index] = cells[index].size();
    spans |= sizes[index] - 1;
  }
  // Half the work where each cell fits in a word.
  if (spans < 8) return convert_all<false>(firsts, firsts, sizes, cells.size(), mark, values);

  Words lasts;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const std::uint64_t skipped = (sizes[index] - 8) & all_bits_if(sizes[index] > 8);
    lasts[index] = cells[index].empty() ? 0 : load_word(cells[index].data() + skipped);
  }
  return convert_all<true>(firsts, lasts, sizes, cells.size(), mark, values);
}

}  // namespace
}  // namespace tapeline::feeders::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapeline::feeders {

HWY_EXPORT(convert_cells);

bool parse_short_numbers(std::span<const std::string_view> cells, char mark, double* values) {
  return HWY_DYNAMIC_DISPATCH(convert_cells)(cells, mark, values);
}

}  // namespace tapeline::feeders
#endif
