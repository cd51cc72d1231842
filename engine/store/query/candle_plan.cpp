#include "engine/store/query/candle_plan.hpp"

#include <fmt/format.h>

namespace tapeline::store {
namespace {

using views::Interval;

// Whether each of the longer buckets is made of whole shorter ones.
bool is_made_of(const Interval& longer, const Interval& shorter) {
  using Unit = Interval::Unit;
  if (longer.unit == shorter.unit) return longer.count % shorter.count == 0;
  // Intervals under a day start afresh with each day.
  if (shorter.unit == Unit::seconds) return true;
  return longer.unit != Unit::seconds && shorter.unit == Unit::days && shorter.count == 1;
}

// For each series in use: the time from which it lacks no record in any shard.
std::vector<std::int64_t> whole_from(Shards shards) {
  std::vector<std::int64_t> times_ns;
  for (const ShardAccess& shard : shards) {
    const Schema schema = shard.store->schema();
    const std::vector<std::uint32_t> in_use = schema.series_of(schema.settings);
    times_ns.resize(std::max(times_ns.size(), in_use.size()), INT64_MIN);
    for (std::size_t index = 0; index < in_use.size(); ++index)
      times_ns[index] = std::max(times_ns[index], schema.series.at(in_use[index]).whole_from_ns);
  }
  return times_ns;
}

// Of those that cover most of the period, the longest: it has the fewest candles, and the longest bars.
const Interval* best_part(const views::CandleSettings& view, const Interval& wanted,
                          std::span<const std::int64_t> whole_from_ns, std::int64_t since_ns) {
  const auto demerit = [&](const Interval& stored) {
    return std::pair(std::max(whole_from_ns[&stored - view.intervals.data()], since_ns),
                     -stored.nominal_ns());
  };
  const Interval* best = nullptr;
  for (const Interval& stored : view.intervals) {
    if (is_made_of(wanted, stored) && (best == nullptr || demerit(stored) < demerit(*best))) best = &stored;
  }
  return best;
}

}  // namespace

std::vector<PlannedSeries> plan_series(Shards shards, const Query& query) {
  const Schema schema = shards.front().store->schema();
  const std::vector<std::int64_t> whole_from_ns = whole_from(shards);
  const std::string& interval = query.interval;
  const auto wanted = interval.empty() ? std::nullopt : std::optional(Interval::parse(interval));
  std::vector<PlannedSeries> plan;
  std::vector<std::string_view> stored_names;
  for (const views::CandleSettings& view : schema.settings.candles) {
    const Interval* const part =
        wanted
            ? best_part(view, *wanted, std::span(whole_from_ns).subspan(stored_names.size()), query.since_ns)
            : nullptr;
    for (const Interval& stored : view.intervals) {
      const auto index = static_cast<std::uint32_t>(stored_names.size());
      stored_names.emplace_back(stored.name);
      if (wanted && &stored != part) continue;
      plan.push_back({index, {view.name, wanted.value_or(stored)}});
      if (!wanted || (wanted->unit == stored.unit && wanted->count == stored.count)) continue;
      const views::Calendar calendar(view.tz, view.offset_ns);
      plan.back().roll_up.emplace(calendar, *wanted);
      plan.back().parts.emplace(calendar, stored);
    }
  }
  if (wanted && plan.empty()) {
    throw UsageError(
        fmt::format("{} is not a multiple of a stored interval ({}); `run --data` can make any", interval,
                    stored_names.empty() ? "none" : fmt::to_string(fmt::join(stored_names, ", "))));
  }
  return plan;
}

}  // namespace tapeline::store
