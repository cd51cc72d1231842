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

// The longest has the fewest candles to read, and has taken the longest bars.
const Interval* best_part(const views::CandleSettings& view, const Interval& wanted) {
  const Interval* best = nullptr;
  for (const Interval& stored : view.intervals) {
    if (is_made_of(wanted, stored) && (best == nullptr || stored.nominal_ns() > best->nominal_ns()))
      best = &stored;
  }
  return best;
}

}  // namespace

std::vector<PlannedSeries> plan_series(const Schema& schema, const std::string& interval) {
  const auto wanted = interval.empty() ? std::nullopt : std::optional(Interval::parse(interval));
  std::vector<PlannedSeries> plan;
  std::vector<std::string_view> stored_names;
  for (const views::CandleSettings& view : schema.settings.candles) {
    const Interval* const part = wanted ? best_part(view, *wanted) : nullptr;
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
