#include "feeders/files/time_format.hpp"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>

#include "feeders/files/text.hpp"

namespace tapeline::feeders {
namespace {

// Takes a directive such as %E*S off the front, or else one byte.
std::string_view consume_element(std::string_view& format) {
  const std::size_t last = format.starts_with('%') ? format.find_first_not_of("EO*0123456789", 1) : 0;
  const std::string_view element = format.substr(0, std::min(last, format.size()) + 1);
  format.remove_prefix(element.size());
  return element;
}

std::string replace_directive(std::string_view format, std::string_view directive, std::string_view with) {
  std::string replaced;
  while (!format.empty()) {
    const std::string_view element = consume_element(format);
    replaced += element == directive ? with : element;
  }
  return replaced;
}

template <class Belongs>
std::string_view consume_while(std::string_view& text, Belongs belongs) {
  const std::string_view run(text.begin(), std::ranges::find_if_not(text, belongs));
  text.remove_prefix(run.size());
  return run;
}

// Of what follows the date, such as " 9:30:15.25 PM +02:00".
std::string clock_format(std::string_view text) {
  std::string format(consume_while(text, [](char byte) { return !is_digit(byte); }));
  if (text.empty()) return format;

  const std::string_view clock = consume_while(text, [](char byte) { return is_digit(byte) || byte == ':'; });
  const bool has_fraction = consume_prefix(text, ".") && !consume_while(text, is_digit).empty();
  const std::string colon = contains(clock, ':') ? ":" : "";
  const std::string upper_case = absl::AsciiStrToUpper(std::string(text));
  const std::size_t half_of_day = std::min(upper_case.find("AM"), upper_case.find("PM"));

  format += (half_of_day == std::string::npos ? "%H" : "%I") + colon + "%M";
  if (std::ranges::count_if(clock, is_digit) > 4) format += colon + (has_fraction ? "%E*S" : "%S");
  if (half_of_day != std::string::npos) {
    format.append(text.substr(0, half_of_day)).append("%p");
    text.remove_prefix(half_of_day + 2);
  }
  if (const std::size_t sign = text.find_first_of("+-"); sign != std::string_view::npos) {
    format.append(text.substr(0, sign)).append("%Ez");
    text.remove_prefix(std::min(text.find(' ', sign), text.size()));
  }
  format += consume_while(text, absl::ascii_isspace);
  return text.empty() ? format : format + "%Z";
}

}  // namespace

bool has_directive(std::string_view format, std::string_view letters) {
  while (!format.empty()) {
    const std::string_view element = consume_element(format);
    if (element.size() > 1 && contains(letters, element.back())) return true;
  }
  return false;
}

std::string with_four_digit_years(std::string_view format) { return replace_directive(format, "%Y", "%E4Y"); }

std::optional<absl::Time> parse_with_format(const std::string& format, std::string_view text) {
  absl::Time time;
  const bool fits = absl::ParseTime(format, std::string(text), &time, nullptr);
  if (!fits || time == absl::InfiniteFuture() || time == absl::InfinitePast()) return std::nullopt;
  return time;
}

std::optional<int> named_offset_seconds(std::string_view format, std::string_view text,
                                        absl::CivilSecond local, absl::TimeZone zone) {
  const auto is_named = [&](std::string_view name) {
    return text.find(name) != std::string_view::npos &&
           parse_with_format(replace_directive(format, "%Z", name), text).has_value();
  };
  if (std::ranges::any_of(std::array{"UTC", "GMT", "Z"}, is_named)) return 0;
  // Where the clocks repeat a time, the name tells which of the two it is.
  const absl::TimeZone::TimeInfo instants = zone.At(local);
  for (const absl::Time instant : {instants.pre, instants.post}) {
    const absl::TimeZone::CivilInfo there = zone.At(instant);
    if (there.cs == local && is_named(there.zone_abbr)) return there.offset;
  }
  return std::nullopt;
}

std::string format_in_shape_of(std::string_view text, std::string_view first, std::string_view second) {
  std::string format = consume_while(text, absl::ascii_isalpha).empty() ? "" : "%a";
  for (const std::string_view directive : {first, second, std::string_view("%Y")}) {
    format.append(consume_while(text, [](char byte) { return !is_digit(byte); })).append(directive);
    consume_while(text, is_digit);
  }
  return format + clock_format(text);
}

}  // namespace tapeline::feeders
