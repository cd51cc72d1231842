#include "tests/model/candle_model.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "tests/model/clock_walk.hpp"
#include "tests/model/wide_mean.hpp"

namespace tapeline::testing {
namespace {

using Key = std::tuple<std::string, std::string, std::int64_t>;  // asset, interval and start
using Group = std::vector<const Record*>;

// Those with a price that no later bar replaces, by time and then by arrival.
Group standing(const Records& records) {
  Group kept;
  std::set<std::pair<std::string, std::int64_t>> later_bars;
  for (std::size_t left = records.size(); left > 0; --left) {
    const Record* record = &records[left - 1];
    if (record->bar && !later_bars.emplace(record->asset, record->time_ns).second) continue;
    if (record->price) kept.push_back(record);
  }
  std::sort(kept.begin(), kept.end(), [](const Record* left, const Record* right) {
    return std::pair(left->time_ns, left) < std::pair(right->time_ns, right);
  });
  return kept;
}

std::map<Key, Group> group(const Records& records, const views::CandleSettings& view) {
  std::map<Key, Group> groups;
  for (const views::Interval& interval : view.intervals) {
    const auto calendar = ClockWalk::over(records, view.tz, view.offset_ns, interval);
    for (const Record* record : standing(records)) {
      if (record->bar && record->bar->length_ns > usual_length_ns(interval)) continue;
      groups[{record->asset, interval.name, calendar.bucket_of(record->time_ns).start_ns}].push_back(record);
    }
  }
  return groups;
}

Record::BarShape shape_of(const Record& record) {
  return record.bar.value_or(Record::BarShape{0, *record.price, *record.price, *record.price});
}

// The name of a wrong field, if there is one.
std::string wrong_field(const Candle& candle, const Group& members) {
  Record::BarShape shape = shape_of(*members.front());
  WideMean sums;
  bool holds_bar = false;
  for (const Record* record : members) {
    shape.high = std::max(shape.high, shape_of(*record).high);
    shape.low = std::min(shape.low, shape_of(*record).low);
    sums.add(*record->price, record->amount.value_or(0));
    holds_bar = holds_bar || record->bar;
  }
  if (candle.open != shape.open) return "open";
  if (candle.high != shape.high) return "high";
  if (candle.low != shape.low) return "low";
  if (candle.close != *members.back()->price) return "close";
  if (!sums.weight().admits(candle.volume)) return "volume";
  if (!admits(holds_bar ? std::nullopt : sums.mean(), candle.vwap)) return "vwap";
  if (holds_bar ? candle.trades.has_value() : candle.trades != members.size()) return "trades";
  return "";
}

std::string words_for(const Key& key) {
  const auto& [asset, interval, start_ns] = key;
  return fmt::format("the {} candle of {} at {}", interval, asset, start_ns);
}

}  // namespace

std::string fault_in_candles(const Records& records, const std::vector<Candle>& candles,
                             const views::CandleSettings& view) {
  std::map<Key, Group> groups = group(records, view);
  for (const Candle& candle : candles) {
    if (candle.view != view.name) continue;
    const Key key{candle.asset.str(), candle.interval.str(), candle.start_ns};
    const auto members = groups.extract(key);
    if (members.empty()) return words_for(key) + " is repeated or has no records";
    const std::string field = wrong_field(candle, members.mapped());
    if (!field.empty()) return words_for(key) + " has the wrong " + field;
  }
  return groups.empty() ? "" : words_for(groups.begin()->first) + " is missing";
}

}  // namespace tapeline::testing
