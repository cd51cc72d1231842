// The strptime formats of --time-format, and where Abseil departs from them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <absl/time/time.h>

namespace tapeline::feeders {

// Whether a format has a % directive with any of these letters.
bool has_directive(std::string_view format, std::string_view letters);

// Abseil's %Y takes all the digits it sees, and so the month and day of 20240513 too.
std::string with_four_digit_years(std::string_view format);

// A time with no offset is taken to be in UTC.
std::optional<absl::Time> parse_with_format(const std::string& format, std::string_view text);

// The offset from UTC of the name at %Z, which Abseil passes over. A name means different things around
// the world, so apart from UTC, only one that `zone` has at that time counts.
std::optional<int> named_offset_seconds(std::string_view format, std::string_view text,
                                        absl::CivilSecond local, absl::TimeZone zone);

// The format of a time such as 01/02/2024 10:00, given the directives of its first two numbers.
std::string format_in_shape_of(std::string_view text, std::string_view first, std::string_view second);

}  // namespace tapeline::feeders
