#include "engine/store/columns/integers.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "engine/store/columns/bits.hpp"

namespace tapeline::store {
namespace {

static_assert(max_stream_bytes * 8 >= group_size * 65);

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

unsigned width_of(Word code) { return static_cast<unsigned>(std::bit_width(code)); }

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
GammaPlan plan_gamma(std::span<const Word> values, ToCode to_code) {
  const std::size_t stride = values.size() / 40 | 1;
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

void put_stream(const BitWriter& bits, ArchiveWriter& out) { out.bytes += bits.bytes(); }

void put_fixed(std::span<const Word> codes, unsigned width, ArchiveWriter& out) {
  BitBuffer buffer;
  BitWriter bits(buffer);
  for (const Word code : codes) bits.put(code, width);
  put_stream(bits, out);
}

void take_fixed(ArchiveReader& in, unsigned width, std::span<Word> codes) {
  BitBuffer buffer;
  BitReader bits(in.take_raw((codes.size() * width + 7) / 8), buffer);
  for (Word& code : codes) code = bits.take(width);
}

// A code that is wider than the least width has a leading one, which need not be stored.
struct GammaClass {
  unsigned stored_width;
  Word leading_one;

  GammaClass(unsigned least_width, unsigned excess) {
    const unsigned is_wider = std::min(excess, 1U);
    stored_width = least_width + excess - is_wider;
    leading_one = Word{is_wider} << stored_width % 64;
  }
};

void put_gamma(std::span<const Word> codes, unsigned least_width, ArchiveWriter& out) {
  BitBuffer excess_buffer;
  BitBuffer mantissa_buffer;
  BitWriter excesses(excess_buffer);
  BitWriter mantissas(mantissa_buffer);
  for (const Word code : codes) {
    const unsigned excess = std::max(width_of(code), least_width) - least_width;
    const GammaClass kind(least_width, excess);
    excesses.put_unary(excess);
    mantissas.put(code ^ kind.leading_one, kind.stored_width);
  }
  out.put(excesses.bytes());
  put_stream(mantissas, out);
}

void take_gamma(ArchiveReader& in, unsigned least_width, std::span<Word> codes) {
  BitBuffer buffer;
  const auto unary = in.take<std::string_view>();
  BitReader excesses(unary, buffer);
  std::size_t count = 0;
  std::size_t code_start = 0;
  std::size_t mantissa_bits = 0;
  for (std::size_t word_start = 0; word_start < 8 * unary.size(); word_start += 64) {
    for (Word ones = excesses.take(64); ones != 0; ones &= ones - 1) {
      const std::size_t one = word_start + std::countr_zero(ones);
      const auto excess = static_cast<unsigned>(one - code_start);
      require(count < codes.size() && least_width + excess <= 64, "a group's widths are out of range");
      codes[count++] = excess;
      mantissa_bits += GammaClass(least_width, excess).stored_width;
      code_start = one + 1;
    }
  }
  require(count == codes.size(), "a group has too few widths");
  BitReader mantissas(in.take_raw((mantissa_bits + 7) / 8), buffer);
  for (Word& code : codes) {
    const GammaClass kind(least_width, static_cast<unsigned>(code));
    code = mantissas.take(kind.stored_width) | kind.leading_one;
  }
}

// These two write a group and return true if it is of their kind.
bool put_if_single(std::span<const Word> values, ArchiveWriter& out) {
  if (values.size() == 1) out.put(as_signed(values[0]));
  return values.size() <= 1;
}

bool put_if_constant(std::span<const Word> values, ArchiveWriter& out) {
  Word differences = 0;
  for (const Word value : values) differences |= value ^ values[0];
  if (differences == 0) Header{.base = values[0]}.put(out);
  return differences == 0;
}

// For values that are not all the same.
void put_varied(std::span<Word> values, Word median, ArchiveWriter& out) {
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
  const GammaPlan from_least = plan_gamma(values, std::identity{});
  const GammaPlan from_median = plan_gamma(values, centred);
  // A fixed width is quicker, which is worth a quarter of a bit.
  if (values.size() * header.parameter <=
      std::min(from_least.bits, from_median.bits) + values.size() / 4 + 8) {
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
  if (header.centred) {
    for (Word& value : values) value = unzigzag(value);
  }
  if (header.step != 1) {
    for (Word& value : values) value *= header.step;
  }
  for (Word& value : values) value += header.base;
}

// Gaps, then values.
using Exceptions = std::array<std::array<Word, group_size / 4 + 1>, 2>;

void put_sparse(std::span<const Word> values, Word usual, ArchiveWriter& out) {
  Exceptions lists;
  auto& [gaps, exceptions] = lists;
  unsigned count = 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    gaps[count] = index;
    exceptions[count] = values[index];
    count += values[index] != usual ? 1 : 0;
  }
  for (unsigned index = count - 1; index > 0; --index) gaps[index] -= gaps[index - 1] + 1;
  Header{.layout = Layout::sparse, .base = usual, .parameter = count}.put(out);
  for (auto& whole_list : lists) {
    const std::span list(whole_list.data(), count);
    if (!put_if_single(list, out) && !put_if_constant(list, out)) put_varied(list, sampled_median(list), out);
  }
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

bool is_sparse(std::span<const Word> values, Word usual) {
  std::size_t exceptions = 0;
  for (const Word value : values) {
    exceptions += value != usual ? 1 : 0;
    if (exceptions > values.size() / 4) return false;
  }
  return true;
}

}  // namespace

void put_integers(std::span<Word> values, ArchiveWriter& out) {
  if (put_if_single(values, out) || put_if_constant(values, out)) return;
  const Word median = sampled_median(values);
  if (is_sparse(values, median)) return put_sparse(values, median, out);
  put_varied(values, median, out);
}

void take_integers(ArchiveReader& in, std::span<Word> values) {
  if (take_if_single(in, values)) return;
  const Header header = Header::take(in);
  if (header.layout == Layout::sparse) return take_sparse(in, header, values);
  take_dense(in, header, values);
}

void put_deltas(std::span<Word> values, ArchiveWriter& out) {
  out.put(as_signed(values[0]));
  for (std::size_t index = 1; index < values.size(); ++index)
    values[index - 1] = values[index] - values[index - 1];
  put_integers(values.first(values.size() - 1), out);
}

void take_deltas(ArchiveReader& in, std::span<Word> values) {
  values[0] = in.take<std::int64_t>();
  take_integers(in, values.subspan(1));
  std::partial_sum(values.begin(), values.end(), values.begin());
}

}  // namespace tapeline::store
