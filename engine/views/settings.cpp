#include "engine/views/settings.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include <fmt/core.h>

#include <tapeline/error.hpp>

namespace tapeline::views {
namespace {

constexpr std::string_view digits = "0123456789";

using DurationUnit = std::pair<std::string_view, std::int64_t>;
constexpr std::array<DurationUnit, 6> units{{{"d", day_ns},
                                             {"h", hour_ns},
                                             {"m", minute_ns},
                                             {"s", second_ns},
                                             {"ms", millisecond_ns},
                                             {"w", 7 * day_ns}}};

std::optional<std::int64_t> parse_digits(std::string_view text) {
  std::int64_t value = 0;
  if (text.find_first_not_of(digits) != std::string_view::npos) return std::nullopt;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) return std::nullopt;
  return value;
}

// Adds up terms such as "9h" and "30m".
std::optional<std::int64_t> parse_terms_ns(std::string_view text) {
  std::int64_t total_ns = 0;
  do {
    const std::string_view number = text.substr(0, text.find_first_not_of(digits));
    text.remove_prefix(number.size());
    const auto unit =
        std::ranges::find(units, text.substr(0, text.find_first_of(digits)), &DurationUnit::first);
    const auto count = parse_digits(number);
    if (!count || unit == units.end() || *count > (longest_duration_ns - total_ns) / unit->second)
      return std::nullopt;
    total_ns += *count * unit->second;
    text.remove_prefix(unit->first.size());
  } while (!text.empty());
  return total_ns;
}

std::optional<Interval> try_parse_interval(std::string_view text) {
  using Unit = Interval::Unit;
  const std::string name(text);
  if (text.ends_with("mo")) {
    const auto months = parse_digits(text.substr(0, text.size() - 2));
    if (!months || *months < 1 || *months > 120) return std::nullopt;
    return Interval{name, Unit::months, *months};
  }
  const std::int64_t length_ns = parse_terms_ns(text).value_or(0);
  if (length_ns == 0 || length_ns % second_ns != 0) return std::nullopt;
  if (length_ns < day_ns) return Interval{name, Unit::seconds, length_ns / second_ns};
  if (length_ns % day_ns != 0) return std::nullopt;
  if (text.ends_with('w') && length_ns % (7 * day_ns) == 0)
    return Interval{name, Unit::weeks, length_ns / (7 * day_ns)};
  return Interval{name, Unit::days, length_ns / day_ns};
}

}  // namespace

Quantile Quantile::parse(std::string_view text) {
  std::string_view decimals = text;
  if (decimals.starts_with('0')) decimals.remove_prefix(1);
  const auto numerator = decimals.starts_with('.') ? parse_digits(decimals.substr(1)) : std::nullopt;
  if (!numerator || *numerator == 0 || decimals.size() > 16) {
    throw UsageError(fmt::format(
        "'{}' is not a quantile: write a decimal above 0 and below 1, such as 0.99, with up to 15 places",
        text));
  }
  Quantile quantile{static_cast<std::uint64_t>(*numerator), 1};
  for (std::size_t place = 1; place < decimals.size(); ++place) quantile.denominator *= 10;
  return quantile;
}

std::int64_t parse_duration_ns(std::string_view text) {
  if (text == "0") return 0;
  const bool negative = text.starts_with('-');
  const auto size_ns = parse_terms_ns(text.substr(negative ? 1 : 0));
  if (!size_ns) {
    throw UsageError(
        fmt::format("'{}' is not a duration: write whole numbers with the units ms, s, m, h, d or w, such as "
                    "9h30m (up to ten years)",
                    text));
  }
  return negative ? -*size_ns : *size_ns;
}

std::string format_duration(std::int64_t duration_ns) {
  for (const auto& [name, unit_ns] : units) {
    if (duration_ns % unit_ns == 0) return fmt::format("{}{}", duration_ns / unit_ns, name);
  }
  return fmt::format("{}ms", duration_ns / millisecond_ns);
}

Interval Interval::parse(std::string_view text) {
  auto interval = text.size() <= 16 ? try_parse_interval(text) : std::nullopt;
  if (!interval) {
    throw UsageError(fmt::format(
        "'{}' is not an interval: write a whole number with the unit s, m, h, d, w or mo, such as 4h "
        "(whole days above 24h, and up to ten years)",
        text));
  }
  return std::move(*interval);
}

std::vector<std::string> Settings::names() const {
  std::vector<std::string> names;
  const auto list = [&](const auto& views) {
    for (const auto& view : views) names.push_back(view.name);
  };
  list(outliers);
  list(candles);
  list(averages);
  return names;
}

std::int64_t Interval::nominal_ns() const {
  constexpr std::array unit_ns{second_ns, day_ns, 7 * day_ns, 31 * day_ns};
  return count * unit_ns.at(static_cast<std::size_t>(unit));
}

}  // namespace tapeline::views
