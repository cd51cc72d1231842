#include "tools/output/values.hpp"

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

// Fills the digits that end just before `end`, over zeros that are already there.
void put_digits(char* end, std::uint32_t number) {
  for (; number != 0; number /= 10) *--end = static_cast<char>('0' + number % 10);
}

// One in each byte, the first in the lowest. It halves all the groups of digits at once, three times.
std::uint64_t eight_digits(std::uint32_t number) {
  static_assert(std::endian::native == std::endian::little);
  const std::uint64_t fours = number / 10'000 | std::uint64_t{number % 10'000} << 32;
  const std::uint64_t hundreds = (fours * 10'486 >> 20) & 0x0000'007F'0000'007F;
  const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = (twos * 103 >> 10) & 0x000F'000F'000F'000F;
  return tens | (twos - 10 * tens) << 8;
}

// Most prices and amounts have up to eight digits and six decimals. Then those digits are both the shortest
// text that gives the number and its rounding, and they are several times quicker to find.
bool append_if_short(fmt::memory_buffer& out, double number) {
  constexpr std::uint32_t scale = 1'000'000;
  if (!(number >= 1e-4 && number < 1e8)) return false;
  const auto units = static_cast<std::int64_t>(number * scale + 0.5);  // NOLINT(bugprone-incorrect-roundings)
  if (static_cast<double>(units) / scale != number) return false;

  const auto whole = static_cast<std::uint32_t>(units / scale);
  const std::uint64_t head = eight_digits(whole);
  const std::uint64_t tail = eight_digits(static_cast<std::uint32_t>(units % scale * 100));
  // How many there are cannot be predicted, so the zeros at each end are counted without a branch.
  const int leading_zeros = std::countr_zero(head | std::uint64_t{1} << 56) / 8;
  const int decimals = 8 - std::countl_zero(tail) / 8;
  constexpr std::uint64_t as_text = 0x3030'3030'3030'3030;
  const std::size_t size = out.size();
  out.resize(size + 17);
  char* const point = &out[size] + 8 - leading_zeros;
  ipc::ByteWriter(&out[size]).put((head | as_text) >> 8 * leading_zeros);
  ipc::ByteWriter(point).put('.', tail | as_text);
  out.resize(point - out.data() + decimals + (decimals != 0 ? 1 : 0));
  return true;
}

}  // namespace

void append(fmt::memory_buffer& out, Time time) {
  // Rows come in time order, so the date seldom has to be worked out.
  thread_local std::int64_t known_day = INT64_MIN;
  thread_local absl::CivilDay date;
  const std::int64_t day = floor_divide(time.ns, day_ns);
  if (day != known_day) date = absl::CivilDay(1970, 1, 1) + (known_day = day);

  const std::int64_t of_day_ns = (time.ns % day_ns + day_ns) % day_ns;
  const auto seconds = static_cast<std::uint32_t>(of_day_ns / second_ns);
  const auto fraction = static_cast<std::uint32_t>(of_day_ns % second_ns);
  auto text = std::to_array("0000-00-00T00:00:00.000000000");
  put_digits(&text[4], static_cast<std::uint32_t>(date.year()));
  put_digits(&text[7], date.month());
  put_digits(&text[10], date.day());
  put_digits(&text[13], seconds / 3600);
  put_digits(&text[16], seconds / 60 % 60);
  put_digits(&text[19], seconds % 60);
  put_digits(&text[29], fraction);

  std::size_t length = 29;
  if (fraction % microsecond_ns == 0) length = 26;
  if (fraction % millisecond_ns == 0) length = 23;
  if (fraction == 0) length = 19;
  text[length] = 'Z';
  out.append(text.data(), text.data() + length + 1);
}

void append(fmt::memory_buffer& out, Rounded number) {
  if (append_if_short(out, number.value)) return;
  // Rounding one of the very largest would give a number that no reader can hold.
  if (std::abs(number.value) > 1.79769313486231e308) return append(out, number.value);
  std::array<char, 32> text{};
  out.append(text.data(),
             std::to_chars(text.begin(), text.end(), number.value, std::chars_format::general, 15).ptr);
}

void append(fmt::memory_buffer& out, double number) {
  if (!append_if_short(out, number)) fmt::format_to(fmt::appender(out), FMT_COMPILE("{}"), number);
}

void append(fmt::memory_buffer& out, std::uint64_t number) {
  const fmt::format_int text(number);
  out.append(text.data(), text.data() + text.size());
}

std::string with_commas(std::uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

}  // namespace tapeline::output
