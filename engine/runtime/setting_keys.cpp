#include "engine/runtime/setting_keys.hpp"

#include <algorithm>
#include <charconv>

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <tapeline/error.hpp>
#include <tapeline/records.hpp>

#include "engine/views/calendar.hpp"

namespace tapeline::runtime {
namespace {

using views::AverageSettings;
using views::CandleSettings;
using views::OutlierRule;
using Text = std::string_view;

template <class Number>
Number parse_count(Text text, Number most) {
  Number number = 0;
  const auto read = std::from_chars(text.data(), text.data() + text.size(), number);
  if (read.ec != std::errc{} || read.ptr != text.data() + text.size() || number < 1 || number > most) {
    throw UsageError(fmt::format("'{}' is not a whole number from 1 to {}", text, most));
  }
  return number;
}

bool is_second_of(Text text, Text first, Text second) {
  if (text != first && text != second)
    throw UsageError(fmt::format("'{}' is neither {} nor {}", text, first, second));
  return text == second;
}

std::string parse_zone(Text text) {
  if (text.size() > max_zone_bytes) throw UsageError("a time zone's name is at most 63 bytes");
  std::string name(text);
  [[maybe_unused]] const views::Calendar throws_if_unknown(name);
  return name;
}

std::int64_t parse_offset_ns(Text text) {
  const std::int64_t offset_ns = views::parse_duration_ns(text);
  if (std::abs(offset_ns) >= day_ns || offset_ns % second_ns != 0) {
    throw UsageError(
        fmt::format("'{}' is not an offset: it is whole seconds, and less than a day either way", text));
  }
  return offset_ns;
}

std::vector<views::Interval> parse_intervals(Text text) {
  const std::vector<std::string> names = absl::StrSplit(std::string(text), ',');
  std::vector<views::Interval> intervals;
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1) throw UsageError(fmt::format("'{}' is given twice", name));
    intervals.push_back(views::Interval::parse(name));
  }
  return intervals;
}

}  // namespace

std::int64_t parse_non_negative_duration_ns(Text text) {
  const std::int64_t duration_ns = views::parse_duration_ns(text);
  if (duration_ns < 0) throw UsageError(fmt::format("'{}' is negative", text));
  return duration_ns;
}

std::int64_t parse_positive_duration_ns(Text text) {
  const std::int64_t duration_ns = views::parse_duration_ns(text);
  if (duration_ns <= 0) throw UsageError(fmt::format("'{}' is not above zero", text));
  return duration_ns;
}

const Setters<store::Retention>& setters_of(const store::Retention& /*retention*/) {
  using store::Retention;
  static const Setters<Retention> setters{
      {"trades", [](Retention& ages, Text text) { ages.trades_ns = parse_positive_duration_ns(text); }},
      {"bars", [](Retention& ages, Text text) { ages.bars_ns = parse_positive_duration_ns(text); }},
      {"alerts", [](Retention& ages, Text text) { ages.alerts_ns = parse_positive_duration_ns(text); }},
      {"candles", [](Retention& ages, Text text) { ages.candles_ns = parse_positive_duration_ns(text); }},
  };
  return setters;
}

const Setters<OutlierRule>& setters_of(const OutlierRule& /*rule*/) {
  using Field = OutlierRule::Field;
  static const Setters<OutlierRule> setters{
      {"quantile", [](OutlierRule& rule, Text text) { rule.quantile = views::Quantile::parse(text); }},
      {"days", [](OutlierRule& rule, Text text) { rule.days = parse_count(text, views::max_window_days); }},
      {"tz", [](OutlierRule& rule, Text text) { rule.tz = parse_zone(text); }},
      {"field",
       [](OutlierRule& rule, Text text) {
         rule.field = is_second_of(text, "amount", "notional") ? Field::notional : Field::amount;
       }},
      {"min_days",
       [](OutlierRule& rule, Text text) { rule.min_days = parse_count(text, views::max_window_days); }},
      {"min_trades",
       [](OutlierRule& rule, Text text) { rule.min_trades = parse_count(text, 1'000'000'000'000UL); }},
  };
  return setters;
}

const Setters<CandleSettings>& setters_of(const CandleSettings& /*settings*/) {
  static const Setters<CandleSettings> setters{
      {"intervals", [](CandleSettings& view, Text text) { view.intervals = parse_intervals(text); }},
      {"tz", [](CandleSettings& view, Text text) { view.tz = parse_zone(text); }},
      {"offset", [](CandleSettings& view, Text text) { view.offset_ns = parse_offset_ns(text); }},
      {"grace",
       [](CandleSettings& view, Text text) { view.grace_ns = parse_non_negative_duration_ns(text); }},
      {"lateness",
       [](CandleSettings& view, Text text) { view.lateness_ns = parse_non_negative_duration_ns(text); }},
  };
  return setters;
}

const Setters<AverageSettings>& setters_of(const AverageSettings& /*settings*/) {
  using Field = AverageSettings::Field;
  static const Setters<AverageSettings> setters{
      {"last", [](AverageSettings& view, Text text) { view.last = parse_count(text, views::max_last); }},
      {"field",
       [](AverageSettings& view, Text text) {
         view.field = is_second_of(text, "price", "amount") ? Field::amount : Field::price;
       }},
      {"weighted",
       [](AverageSettings& view, Text text) { view.weighted = is_second_of(text, "false", "true"); }},
  };
  return setters;
}

}  // namespace tapeline::runtime
