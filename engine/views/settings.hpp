// What the views compute. The parsers throw UsageError.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "ipc/time_units.hpp"

namespace tapeline::views {

// An exact decimal above 0 and below 1.
struct Quantile {
  std::uint64_t numerator = 99;
  std::uint64_t denominator = 100;

  static Quantile parse(std::string_view text);

  static auto fields(auto& self) { return std::tie(self.numerator, self.denominator); }
};

// Such as "2s", "9h30m" or "-7h".
std::int64_t parse_duration_ns(std::string_view text);
// In the largest unit that gives a whole number, from d down to ms.
std::string format_duration(std::int64_t duration_ns);

struct Interval {
  enum class Unit { seconds, days, weeks, months };

  std::string name;  // as the user wrote it
  Unit unit = Unit::seconds;
  std::int64_t count = 0;

  // Such as "1m", "4h" or "3mo".
  static Interval parse(std::string_view text);

  // With days of 24 hours and months of 31 days.
  std::int64_t nominal_ns() const;

  static auto fields(auto& self) { return std::tie(self.name, self.unit, self.count); }
};

struct OutlierRule {
  enum class Field : std::uint8_t { amount, notional };

  Quantile quantile;
  std::uint32_t days = 30;
  std::string tz = "UTC";
  Field field = Field::amount;
  std::uint32_t min_days = 1;
  std::uint64_t min_trades = 1;

  static auto fields(auto& self) {
    return std::tie(self.quantile, self.days, self.tz, self.field, self.min_days, self.min_trades);
  }
};

struct OutlierSettings {
  std::string name = "outliers";
  OutlierRule rule;
  std::map<std::string, OutlierRule, std::less<>> rule_by_asset;

  static auto fields(auto& self) { return std::tie(self.name, self.rule, self.rule_by_asset); }
};

struct CandleSettings {
  std::string name = "candles";
  std::vector<Interval> intervals{Interval::parse("1m"), Interval::parse("4h")};
  std::string tz = "UTC";
  std::int64_t offset_ns = 0;
  std::int64_t grace_ns = 2 * second_ns;
  std::int64_t lateness_ns = hour_ns;

  static auto fields(auto& self) {
    return std::tie(self.name, self.intervals, self.tz, self.offset_ns, self.grace_ns, self.lateness_ns);
  }
};

struct AverageSettings {
  enum class Field { price, amount };

  std::string name = "average";
  std::uint32_t last = 10;
  Field field = Field::price;
  bool weighted = false;

  static auto fields(auto& self) { return std::tie(self.name, self.last, self.field, self.weighted); }
};

struct Settings {
  std::vector<OutlierSettings> outliers;
  std::vector<CandleSettings> candles;
  std::vector<AverageSettings> averages;

  // One view of each kind.
  static Settings defaults() { return {{OutlierSettings{}}, {CandleSettings{}}, {AverageSettings{}}}; }

  std::vector<std::string> names() const;
  bool empty() const { return outliers.empty() && candles.empty() && averages.empty(); }

  static auto fields(auto& self) { return std::tie(self.outliers, self.candles, self.averages); }
};

inline constexpr std::int64_t longest_duration_ns = 3'720 * day_ns;  // ten years of the longest months
inline constexpr std::uint32_t max_window_days = 3'660;
inline constexpr std::uint32_t max_last = 1'000'000;

}  // namespace tapeline::views
