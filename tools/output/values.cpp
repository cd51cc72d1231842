#include "tools/output/values.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include <absl/time/civil_time.h>
#include <fmt/compile.h>

#include "ipc/time_units.hpp"

namespace tapeline::output {
namespace {

// Fills the digits that end just before `end`, over zeros that are already there.
void put_digits(char* end, std::uint32_t number) {
  for (; number != 0; number /= 10) *--end = static_cast<char>('0' + number % 10);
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
  // Rounding one of the very largest would give a number that no reader can hold.
  if (std::abs(number.value) > 1.79769313486231e308) return append(out, number.value);
  std::array<char, 32> text{};
  out.append(text.data(),
             std::to_chars(text.begin(), text.end(), number.value, std::chars_format::general, 15).ptr);
}

void append(fmt::memory_buffer& out, double number) {
  fmt::format_to(fmt::appender(out), FMT_COMPILE("{}"), number);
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
