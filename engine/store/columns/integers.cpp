#include "engine/store/columns/integers.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

namespace tapeline::store {
namespace {

enum class Layout : std::uint8_t { constant, fixed, gamma, sparse };

// A value is `base + step * code`, with the code unzigzagged if the group is centred.
struct Header {
  static constexpr unsigned layout_mask = 3;
  static constexpr unsigned has_base = 4;
  static constexpr unsigned has_step = 8;
  static constexpr unsigned is_centred = 16;

  Layout layout = Layout::constant;
  bool centred = false;
  Word base = 0;
  Word step = 1;
  unsigned parameter = 0;  // the width if fixed, the least width if gamma, the exceptions if sparse

  void put(ArchiveWriter& out) const {
    out.put(static_cast<unsigned>(layout) | (base != 0 ? has_base : 0) | (step != 1 ? has_step : 0) |
            (centred ? is_centred : 0));
    if (base != 0) out.put(as_signed(base));
    if (step != 1) out.put(step);
    if (layout != Layout::constant) out.put(parameter);
  }

  static Header take(ArchiveReader& in) {
    const auto flags = in.take<unsigned>();
    require(flags < 2 * is_centred, "a group has unknown flags");
    Header header{.layout = static_cast<Layout>(flags & layout_mask), .centred = (flags & is_centred) != 0};
    if ((flags & has_base) != 0) header.base = in.take<std::int64_t>();
    if ((flags & has_step) != 0) in.get(header.step);
    if (header.layout != Layout::constant) in.get(header.parameter);
    require(header.parameter <= 64, "a group's parameter is out of range");
    return header;
  }
};

// Divides by multiplying, which works only for multiples of the divisor.
class ExactDivisor {
 public:
  explicit ExactDivisor(Word divisor) : shift_(std::countr_zero(divisor)), largest_(UINT64_MAX / divisor) {
    const Word odd = divisor >> shift_;
    inverse_ = odd;
    // Each step of Newton's method doubles the bits that are right, from three.
    for (int round = 0; round < 5; ++round) inverse_ *= 2 - odd * inverse_;
  }

  Word quotient(Word multiple) const { return std::rotr(multiple * inverse_, shift_); }
  bool divides(Word value) const { return quotient(value) <= largest_; }

 private:
  int shift_;
  Word largest_;
  Word inverse_;
};

// Divides the offsets by their greatest common divisor, and returns it. `largest` is one of them, and not 0.
Word reduce(std::span<Word> offsets, Word largest) {
  Word step = largest;
  ExactDivisor divisor(step);
  for (const Word offset : offsets) {
    if (divisor.divides(offset)) continue;
    step = std::gcd(step, offset);
    if (step == 1) return 1;
    divisor = ExactDivisor(step);
  }
  for (Word& offset : offsets) offset = divisor.quotient(offset);
  return step;
}

// The median of five, without branches.
Word sampled_median(std::span<const Word> values) {
  const auto at = [&](std::size_t tenth) { return as_signed(values[values.size() * tenth / 10]); };
  const std::int64_t one = std::max(std::min(at(1), at(3)), std::min(at(7), at(9)));
  const std::int64_t other = std::min(std::max(at(1), at(3)), std::max(at(7), at(9)));
  return std::max(std::min(one, other), std::min(std::max(one, other), at(5)));
}

struct GammaPlan {
  unsigned least_width = 0;
  std::size_t bits = 0;  // estimated
};

template <class ToCode>
GammaPlan plan_gamma(std::span<const Word> values, ToCode to_code, Packing packing) {
  const std::size_t stride = values.size() / (packing == Packing::quick ? 10 : 28) | 1;
  std::array<std::uint8_t, 66> with_width{};
  std::size_t samples = 0;
  std::size_t width_sum = 0;
  for (std::size_t index = 0; index < values.size(); index += stride, ++samples) {
    const unsigned width = width_of(to_code(values[index]));
    ++with_width[width];
    width_sum += width;
  }
  // One more bit of least width lengthens the codes that fit, and shortens those that still would not.
  unsigned least = 0;
  std::size_t fitting = with_width[0];
  std::size_t bits = 2 * width_sum + fitting;
  while (2 * fitting + with_width[least + 1] < samples) {
    bits -= samples - 2 * fitting - with_width[least + 1];
    fitting += with_width[++least];
  }
  return {least, bits * values.size() / samples};
}

// Each put_if writes a group and returns true only if the group is of its kind.
bool put_if_single(std::span<const Word> values, ArchiveWriter& out) {
  if (values.size() == 1) out.put(as_signed(values[0]));
  return values.size() <= 1;
}

bool put_if_constant(std::span<const Word> values, ArchiveWriter& out) {
  if (values.front() != values.back()) return false;
  Word differences = 0;
  for (const Word value : values) differences |= value ^ values[0];
  if (differences == 0) Header{.base = values[0]}.put(out);
  return differences == 0;
}

// For values that are not all the same.
void put_varied(std::span<Word> values, Word median, ArchiveWriter& out, Packing packing) {
  std::int64_t least = INT64_MAX;
  std::int64_t most = INT64_MIN;
  for (const Word value : values) {
    least = std::min(least, as_signed(value));
    most = std::max(most, as_signed(value));
  }
  Header header{.layout = Layout::fixed, .base = static_cast<Word>(least)};
  for (Word& value : values) value -= header.base;
  const Word range = most - header.base;
  header.step = reduce(values, range);
  header.parameter = width_of(range / header.step);

  const auto centred = [centre = (median - header.base) / header.step](Word code) {
    return zigzag(as_signed(code - centre));
  };
  const GammaPlan from_least = plan_gamma(values, std::identity{}, packing);
  const GammaPlan from_median = plan_gamma(values, centred, packing);
  // A fixed width is quicker, which is always worth a quarter of a bit.
  const std::size_t gamma_bits = std::min(from_least.bits, from_median.bits);
  const std::size_t allowance = packing == Packing::quick ? gamma_bits / 4 : 0;
  if (values.size() * header.parameter <= gamma_bits + allowance + values.size() / 4 + 8) {
    header.put(out);
    return put_fixed(values, header.parameter, out);
  }
  header.layout = Layout::gamma;
  header.centred = from_median.bits < from_least.bits;
  header.parameter = (header.centred ? from_median : from_least).least_width;
  if (header.centred) {
    header.base = median;
    for (Word& value : values) value = centred(value);
  }
  header.put(out);
  put_gamma(values, header.parameter, out);
}

void take_dense(ArchiveReader& in, const Header header, std::span<Word> values) {
  require(header.layout != Layout::sparse, "exceptions have exceptions");
  if (header.layout == Layout::constant) return std::fill(values.begin(), values.end(), header.base);
  (header.layout == Layout::fixed ? take_fixed : take_gamma)(in, header.parameter, values);
  for (Word& value : values) {
    if (header.centred) value = unzigzag(value);
    if (header.step != 1) value *= header.step;
    value += header.base;
  }
}

// Gaps, then values.
using Exceptions = std::array<Group<Word>, 2>;

// Sparse means that at most a quarter of the values are not the usual one.
bool put_if_sparse(std::span<const Word> values, Word usual, ArchiveWriter& out, Packing packing) {
  const std::size_t unusual = values.size() - std::ranges::count(values, usual);
  if (unusual > values.size() / (packing == Packing::quick ? 16 : 4)) return false;
  Exceptions lists;
  auto& [gaps, exceptions] = lists;
  std::size_t count = 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    gaps[count] = index;
    count += values[index] != usual ? 1 : 0;
  }
  for (std::size_t index = 0, next = 0; index < count; ++index) {
    exceptions[index] = values[gaps[index]];
    gaps[index] -= std::exchange(next, gaps[index] + 1);
  }
  Header{.layout = Layout::sparse, .base = usual, .parameter = static_cast<unsigned>(count)}.put(out);
  for (auto& whole_list : lists) {
    const std::span list(whole_list.data(), count);
    if (!put_if_single(list, out) && !put_if_constant(list, out))
      put_varied(list, sampled_median(list), out, Packing::tight);
  }
  return true;
}

bool take_if_single(ArchiveReader& in, std::span<Word> values) {
  if (values.size() == 1) values[0] = in.take<std::int64_t>();
  return values.size() <= 1;
}

void take_sparse(ArchiveReader& in, const Header& header, std::span<Word> values) {
  Exceptions lists;
  for (auto& whole_list : lists) {
    const std::span list(whole_list.data(), header.parameter);
    if (!take_if_single(in, list)) take_dense(in, Header::take(in), list);
  }
  const auto& [gaps, exceptions] = lists;
  std::fill(values.begin(), values.end(), header.base);
  std::size_t next = 0;
  for (unsigned index = 0; index < header.parameter; ++index) {
    require(gaps[index] < values.size() - next, "an exception is outside its group");
    next += gaps[index];
    values[next++] = exceptions[index];
  }
}

}  // namespace

TAPELINE_FOR_EACH_PROCESSOR void put_integers(std::span<Word> values, ArchiveWriter& out, Packing packing) {
  if (put_if_single(values, out) || put_if_constant(values, out)) return;
  const Word median = sampled_median(values);
  if (!put_if_sparse(values, median, out, packing)) put_varied(values, median, out, packing);
}

void take_integers(ArchiveReader& in, std::span<Word> values) {
  if (take_if_single(in, values)) return;
  const Header header = Header::take(in);
  if (header.layout == Layout::sparse) return take_sparse(in, header, values);
  take_dense(in, header, values);
}

void put_deltas(std::span<Word> values, ArchiveWriter& out, Packing packing) {
  out.put(as_signed(values[0]));
  for (std::size_t index = 1; index < values.size(); ++index)
    values[index - 1] = values[index] - values[index - 1];
  put_integers(values.first(values.size() - 1), out, packing);
}

void take_deltas(ArchiveReader& in, std::span<Word> values) {
  values[0] = in.take<std::int64_t>();
  take_integers(in, values.subspan(1));
  std::partial_sum(values.begin(), values.end(), values.begin());
}

}  // namespace tapeline::store
