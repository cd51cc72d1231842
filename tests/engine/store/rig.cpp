#include "tests/engine/store/rig.hpp"

#include <cmath>
#include <numeric>

#include "engine/store/query/stored_data.hpp"
#include "ipc/remote_query.hpp"
#include "tests/model/average_model.hpp"
#include "tests/model/candle_model.hpp"
#include "tests/model/clock_walk.hpp"
#include "tools/backtest/backtest.hpp"

namespace tapeline::testing {
namespace {

using ipc::QueryKind;

template <class Result>
constexpr QueryKind kind_of = std::is_same_v<Result, StoredTrade> ? QueryKind::trades
                              : std::is_same_v<Result, Alert>     ? QueryKind::alerts
                              : std::is_same_v<Result, Candle>    ? QueryKind::candles
                              : std::is_same_v<Result, Threshold> ? QueryKind::thresholds
                                                                  : QueryKind::averages;

void refuse(const std::string& warning) { throw std::runtime_error("a warning: " + warning); }

template <class Result>
auto appender(std::vector<Result>& results) {
  return [&results](const Result& result) {
    results.push_back(result);
    return true;
  };
}

template <class Result>
std::vector<Result> read_stored(const std::string& directory, const Query& query) {
  std::vector<Result> results;
  const store::StoredData data(directory, store::need_for<Result>, refuse);
  store::answer<Result>(data.shards(), query, appender(results));
  return results;
}

}  // namespace

template <class Result>
std::vector<Result> history_of(const std::string& directory, std::uint32_t shard, std::uint64_t after) {
  const store::StoredData data(directory, store::need_for<Result>, refuse);
  const store::Holdings held = data.shards()[shard].holdings();
  for (std::vector<Result> results;; after = results.back().seq) {
    const std::size_t had = results.size();
    store::read_history(held, shard, after, store::Emit<Result>(appender(results)));
    if (results.size() == had) return results;
  }
}

StoreRig::StoreRig(std::size_t shards) : shards_(shards) { engine_.store_in(directory()); }
StoreRig::StoreRig(const runtime::Config& config, std::size_t shards) : StoreRig(shards) { start(config); }

void StoreRig::start(const runtime::Config& config) {
  engine_.stop();
  engine_.start(config_ = config, shards_);
}

Counts StoreRig::feed(std::span<const Record> records, const std::string& name) {
  auto alerts = engine_.subscriber<Alert>();
  auto candles = engine_.subscriber<Candle>();
  Producer producer = engine_.producer(name);
  publish(producer, records);
  const Counts counts = producer.flush();
  std::ranges::copy(drain(alerts), std::back_inserter(live_alerts));
  std::ranges::copy(drain(candles), std::back_inserter(live_candles));
  return counts;
}

void StoreRig::feed_across_restarts(std::span<const Record> records, std::size_t parts) {
  for (; parts > 0; --parts) {
    feed(records.first(records.size() / parts));
    records = records.subspan(records.size() / parts);
    if (parts > 1) restart();
  }
}

template <class Result>
std::vector<Result> StoreRig::ask(const Query& query) const {
  std::vector<Result> stored = read_stored<Result>(directory(), query);
  if (!engine_.is_running()) return stored;
  const std::vector<Result> answered = ask_engine<Result>(query);
  if (answered != stored) throw std::runtime_error("the engine and its files: " + mismatch(answered, stored));
  return stored;
}

template <class Result>
std::vector<Result> StoreRig::ask_engine(const Query& query) const {
  std::vector<Result> results;
  ipc::query_engine<Result>(engine_.name().str(), kind_of<Result>, query, appender(results));
  return results;
}

std::vector<std::uintmax_t> StoreRig::sizes_of(std::string_view prefix) const {
  std::vector<std::uintmax_t> sizes;
  for (const auto& file : std::filesystem::recursive_directory_iterator(directory())) {
    if (file.path().filename().string().starts_with(prefix)) sizes.push_back(file.file_size());
  }
  return sizes;
}

std::uintmax_t StoreRig::bytes_in(std::string_view prefix) const {
  const auto sizes = sizes_of(prefix);
  return std::reduce(sizes.begin(), sizes.end());
}

std::string fault_in_trades(const Records& records, const std::vector<StoredTrade>& trades,
                            std::string_view feed) {
  std::map<std::string, std::pair<std::vector<StoredTrade>, std::vector<StoredTrade>>> by_asset;
  for (const StoredTrade& trade : trades) by_asset[trade.asset.str()].first.push_back(trade);
  for (const Record& one : records) {
    if (one.bar) continue;
    by_asset[one.asset].second.push_back({one.time_ns, AssetName(one.asset), one.price, one.amount,
                                          UserId(one.user_id), one.trade_id, Name(feed)});
  }
  for (const auto& [asset, lists] : by_asset) {
    if (lists.first != lists.second) return asset + ": " + mismatch(lists.first, lists.second);
  }
  return "";
}

std::string fault_in_thresholds(const Records& records, const std::vector<Threshold>& thresholds,
                                const views::OutlierSettings& view) {
  const views::OutlierRule& rule = view.rule;
  const auto calendar = ClockWalk::over(records, rule.tz, 0, views::Interval::parse("1d"));
  std::map<std::string, std::map<std::int64_t, std::vector<double>>> by_asset_and_day;
  for (const Record& one : records) {
    const double factor = rule.field == views::OutlierRule::Field::amount ? 1 : one.price.value_or(0);
    if (const double value = std::abs(factor) * one.amount.value_or(0); !one.bar && value != 0)
      by_asset_and_day[one.asset][calendar.bucket_of(one.time_ns).first_day].push_back(value);
  }
  const auto own = only(thresholds, [&](const Threshold& one) { return one.view == view.name; });
  if (own.size() != by_asset_and_day.size()) return "there is not one threshold for each asset";
  auto given = own.begin();
  for (auto& [asset, days] : by_asset_and_day) {
    days.erase(days.begin(), days.upper_bound(days.rbegin()->first - rule.days));
    std::vector<double> values;
    for (const auto& day : days) values.insert(values.end(), day.second.begin(), day.second.end());
    std::ranges::sort(values);
    const auto [numerator, denominator] = rule.quantile;
    const double exact = values[values.size() * numerator / denominator];
    if (given->asset != asset || given->samples != values.size() || given->days != days.size())
      return "the window of " + asset + " is wrong";
    if (given->threshold > exact || given->threshold < exact * 0.999 ||
        given->quantile != static_cast<double>(numerator) / static_cast<double>(denominator))
      return "the threshold of " + asset + " is wrong";
    ++given;
  }
  return "";
}

std::string fault_in_stored_averages(const Records& records, const StoreRig& rig,
                                     const views::AverageSettings& view) {
  std::vector<Average> changes;
  backtest::find_averages(backtest::history_in(rig.directory(), refuse), {.averages = {view}},
                          [&](const Average& average) { changes.push_back(average); });
  if (std::string fault = fault_in_averages(records, changes, view); !fault.empty()) return fault;
  std::map<std::string, Average> by_asset;
  for (const Average& average : changes) by_asset[average.asset.str()] = average;
  std::vector<Average> last;
  last.reserve(by_asset.size());
  for (const auto& [asset, average] : by_asset) last.push_back(average);
  return mismatch(only(rig.ask<Average>(), [&](const Average& one) { return one.view == view.name; }), last);
}

std::string fault_in_stored_candles(const Records& records, const std::vector<Candle>& candles,
                                    const views::CandleSettings& view) {
  if (std::string fault = fault_in_candles(records, candles, view); !fault.empty()) return fault;
  const auto order = [](const Candle& candle) { return std::pair(candle.start_ns, candle.asset.view()); };
  if (!std::ranges::is_sorted(candles, {}, order)) return "the candles are out of order";

  std::map<std::string, std::int64_t> newest_ns;
  for (const Record& one : records) {
    if (!one.price) continue;
    std::int64_t& newest = newest_ns.try_emplace(one.asset, one.time_ns).first->second;
    newest = std::max(newest, one.time_ns);
  }
  for (const views::Interval& interval : view.intervals) {
    const auto calendar = ClockWalk::over(records, view.tz, view.offset_ns, interval);
    for (const Candle& candle : candles) {
      if (candle.view == view.name && candle.interval == interval.name &&
          candle.closed != (newest_ns.at(candle.asset.str()) >= calendar.bucket_of(candle.start_ns).end_ns))
        return "`closed` is wrong in the " + interval.name + " candle at " + std::to_string(candle.start_ns);
    }
  }
  return "";
}

template std::vector<StoredTrade> StoreRig::ask(const Query&) const;
template std::vector<Alert> StoreRig::ask(const Query&) const;
template std::vector<Candle> StoreRig::ask(const Query&) const;
template std::vector<Threshold> StoreRig::ask(const Query&) const;
template std::vector<Average> StoreRig::ask(const Query&) const;
template std::vector<StoredTrade> StoreRig::ask_engine(const Query&) const;
template std::vector<Alert> StoreRig::ask_engine(const Query&) const;
template std::vector<Candle> StoreRig::ask_engine(const Query&) const;
template std::vector<Alert> history_of(const std::string&, std::uint32_t, std::uint64_t);
template std::vector<Candle> history_of(const std::string&, std::uint32_t, std::uint64_t);

}  // namespace tapeline::testing
