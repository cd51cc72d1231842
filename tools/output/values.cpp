#include "tools/output/values.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include <absl/time/civil_time.h>
#include <fmt/compile.h>

#include "ipc/bytes.hpp"
#include "ipc/time_units.hpp"

namespace tapeline::output {
namespace {

__extension__ using TwoWords = unsigned __int128;

constexpr std::uint64_t as_text = 0x3030'3030'3030'3030;

// One in each byte, the first in the lowest.
constexpr auto four_digits = [] {
  static_assert(std::endian::native == std::endian::little);
  std::array<std::uint32_t, 10'000> table{};
  for (std::uint32_t number = 1; number < table.size(); ++number)
    table[number] = table[number / 10] >> 8 | number % 10 << 24;
  return table;
}();

// Of the number divided by `Unit`. Neither division waits for the other.
template <std::uint64_t Unit = 1>
std::uint64_t eight_digits(std::uint64_t number) {
  const std::uint64_t high = number / (Unit * 10'000);
  return four_digits[high] | std::uint64_t{four_digits[number / Unit - high * 10'000]} << 32;
}

// The first 15 digits of a positive number that is written without an exponent. One multiplication finds
// them, several times quicker than an algorithm for all doubles.
class Decimal {
 public:
  static constexpr int most_digits = 15;

  static bool fits(double size) { return size >= 1e-4 && size < 1e15; }

  explicit Decimal(double size) : size_(size) {
    const Octave& octave = octaves[(std::bit_cast<std::uint64_t>(size) >> 52) - least_biased_exponent];
    const std::size_t step = size >= octave.power_of_ten ? 1 : 0;
    whole_digits_ = octave.whole_digits + static_cast<int>(step);
    scale_ = octave.scales[step];
    rounded_ = size * scale_ + rounder;
  }

  // Texts of up to 15 digits all read as different doubles, so then none is shorter.
  bool reads_back() const { return (rounded_ - rounder) / scale_ == size_; }

  // The product was itself rounded, which matters only if it came to a half. Returns false if the digits
  // carry over into a sixteenth.
  bool round_exactly() {
    const double product = size_ * scale_;
    if (std::abs(rounded_ - rounder - product) == 0.5) {
      const double error = std::fma(size_, scale_, -product);
      if (error != 0) rounded_ = product + std::copysign(0.5, error) + rounder;
    }
    return rounded_ < 1e15 + rounder;
  }

  char* put(char* out) const {
    const auto units = std::bit_cast<std::uint64_t>(rounded_) - std::bit_cast<std::uint64_t>(rounder);
    const std::uint64_t head = eight_digits<10'000'000>(units);
    const std::uint64_t rest = units % 10'000'000;
    if (rest == 0 && whole_digits_ < 8) return put_digits(out, head | as_text, bytes_used(head));
    const std::uint64_t tail = eight_digits(10 * rest);
    return put_digits(out, TwoWords{tail | as_text} << 64 | (head | as_text),
                      tail == 0 ? bytes_used(head) : 8 + bytes_used(tail));
  }

 private:
  // The numbers from one power of two to the next. From `power_of_ten` on, they have one more whole digit.
  struct Octave {
    double power_of_ten;
    std::array<double, 2> scales;  // below it, and from it on
    int whole_digits;              // below it: 0 for 0.5, and -1 for 0.05
  };

  // Adding this rounds to a whole number, and leaves that in the low bits.
  static constexpr double rounder = 0x1p52;
  static constexpr std::uint64_t least_biased_exponent = std::bit_cast<std::uint64_t>(0x1p-14) >> 52;
  static constexpr auto octaves = [] {
    std::array<Octave, 64> table{};
    double scale = 1e19;  // so that these are all exact
    double least = 0x1p-14;
    int whole_digits = -4;
    for (Octave& octave : table) {
      for (; least >= 1e15 / scale; scale /= 10) ++whole_digits;
      octave = {1e15 / scale, {scale, scale / 10}, whole_digits};
      least *= 2;
    }
    return table;
  }();

  static int bytes_used(std::uint64_t word) { return ((63 ^ std::countl_zero(word | 1)) >> 3) + 1; }

  // The text has zeros after that many digits.
  template <class Text>
  char* put_digits(char* out, Text text, int digits) const {
    if (whole_digits_ <= 0) {
      ipc::ByteWriter(out).put('0', '.', as_text);
      put_words(out + 2 - whole_digits_, text);
      return out + 2 - whole_digits_ + digits;
    }
    put_words(out, text);
    out[whole_digits_] = '.';
    put_words(out + whole_digits_ + 1, text >> 8 * whole_digits_);
    return out + std::max(whole_digits_, digits) + (digits > whole_digits_ ? 1 : 0);
  }

  static void put_words(char* out, std::uint64_t text) { ipc::ByteWriter(out).put(text); }
  static void put_words(char* out, TwoWords text) {
    ipc::ByteWriter(out).put(static_cast<std::uint64_t>(text), static_cast<std::uint64_t>(text >> 64));
  }

  double size_;
  double scale_;
  double rounded_;  // the size times the scale, plus `rounder`
  int whole_digits_;
};

char* put_sign(char* out, double number) {
  if (number < 0) [[unlikely]]
    *out++ = '-';
  return out;
}

[[gnu::noinline]] char* put_any_shortest(char* out, double number) {
  return fmt::format_to(out, FMT_COMPILE("{}"), number);
}

[[gnu::noinline]] char* put_any_rounded(char* out, double number) {
  // Rounding one of the very largest would give a number that no reader can hold.
  if (std::abs(number) > 1.79769313486231e308) return put_any_shortest(out, number);
  return std::to_chars(out, out + value_room_bytes, number, std::chars_format::general, Decimal::most_digits)
      .ptr;
}

// The text of one second, up to its fraction. Rows come in time order, so little of it changes.
class SecondText {
 public:
  char* put(char* out, std::int64_t second) {
    if (second != second_) move_to(second);
    ipc::ByteWriter writer(out);
    writer.put(date_, clock_);
    return writer.end();
  }

 private:
  void move_to(std::int64_t second) {
    constexpr std::int64_t day_seconds = day_ns / second_ns;
    second_ = second;
    const std::int64_t day = floor_divide(second, day_seconds);
    if (day != day_) move_to_day(day);
    // With a digit to spare for each colon.
    const auto of_day = static_cast<std::uint32_t>(second - day * day_seconds);
    const std::uint32_t spaced = of_day / 3600 * 1'000'000 + of_day / 60 % 60 * 1'000 + of_day % 60;
    clock_ = eight_digits(spaced) | ipc::ByteReader("00:00:00").take<std::uint64_t>();
  }

  [[gnu::noinline]] void move_to_day(std::int64_t day) {
    day_ = day;
    const absl::CivilDay date = absl::CivilDay(1970, 1, 1) + day;
    fmt::format_to(date_.data(), FMT_COMPILE("{}-{:02}-{:02}T"), date.year(), date.month(), date.day());
  }

  std::int64_t second_ = INT64_MIN;
  std::int64_t day_ = INT64_MIN;
  std::array<char, 11> date_{};
  std::uint64_t clock_ = 0;
};

}  // namespace

char* put(char* out, Time time) {
  thread_local SecondText second_text;
  out = second_text.put(out, floor_divide(time.ns, second_ns));
  if (const std::int64_t rest_ns = time.ns % second_ns; rest_ns != 0) {
    const auto fraction = static_cast<std::uint32_t>(rest_ns < 0 ? rest_ns + second_ns : rest_ns);
    ipc::ByteWriter(out).put('.', eight_digits(fraction / 10) | as_text,
                             static_cast<char>('0' + fraction % 10));
    out += fraction % millisecond_ns == 0 ? 4 : fraction % microsecond_ns == 0 ? 7 : 10;
  }
  *out = 'Z';
  return out + 1;
}

[[gnu::flatten]] char* put(char* out, Rounded number) {
  if (const double size = std::abs(number.value); Decimal::fits(size)) {
    if (Decimal decimal(size); decimal.round_exactly()) return decimal.put(put_sign(out, number.value));
  }
  return put_any_rounded(out, number.value);
}

[[gnu::flatten]] char* put(char* out, double number) {
  if (const double size = std::abs(number); Decimal::fits(size)) {
    if (const Decimal decimal(size); decimal.reads_back()) return decimal.put(put_sign(out, number));
  }
  return put_any_shortest(out, number);
}

char* put(char* out, std::uint64_t number) {
  if (number < 10) {
    *out = static_cast<char>('0' + number);
    return out + 1;
  }
  if (number >= 100'000'000) return std::to_chars(out, out + value_room_bytes, number).ptr;
  const std::uint64_t digits = eight_digits(number);
  const int leading_zeros = std::countr_zero(digits | std::uint64_t{1} << 56) / 8;
  ipc::ByteWriter(out).put((digits | as_text) >> 8 * leading_zeros);
  return out + 8 - leading_zeros;
}

std::string with_commas(std::uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

}  // namespace tapeline::output
