#include "engine/views/carry_over.hpp"

#include <algorithm>

namespace tapeline::views {
namespace {

template <class View, class Matches>
std::optional<std::size_t> find_view(std::span<const View> had, std::string_view name, Matches matches) {
  std::optional<std::size_t> found;
  for (std::size_t index = 0; index < had.size(); ++index) {
    if (!matches(had[index])) continue;
    if (had[index].name == name) return index;
    if (!found) found = index;
  }
  return found;
}

const OutlierRule& rule_for(const OutlierSettings& view, std::string_view asset) {
  const auto own = view.rule_by_asset.find(asset);
  return own != view.rule_by_asset.end() ? own->second : view.rule;
}

bool has_every_window(std::span<const OutlierSettings> had, const OutlierSettings& wanted) {
  const auto has = [&](std::string_view asset) {
    return find_window(had, wanted.name, rule_for(wanted, asset), asset).has_value();
  };
  const auto has_those_named_in = [&](const OutlierSettings& view) {
    return std::ranges::all_of(view.rule_by_asset, [&](const auto& own) { return has(own.first); });
  };
  // No asset has an empty name, so that stands for all without a rule of their own.
  return has("") && has_those_named_in(wanted) && std::ranges::all_of(had, has_those_named_in);
}

}  // namespace

Settings missing_from(const Settings& had, const Settings& wanted) {
  Settings missing = wanted;
  std::erase_if(missing.outliers, [&](const auto& view) { return has_every_window(had.outliers, view); });
  for (CandleSettings& view : missing.candles) {
    std::erase_if(view.intervals, [&](const Interval& interval) {
      return find_series(had.candles, view, interval).has_value();
    });
  }
  std::erase_if(missing.candles, [](const auto& view) { return view.intervals.empty(); });
  std::erase_if(missing.averages,
                [&](const auto& view) { return find_average(had.averages, view).has_value(); });
  return missing;
}

std::optional<std::size_t> find_window(std::span<const OutlierSettings> had, std::string_view view,
                                       const OutlierRule& rule, std::string_view asset) {
  return find_view(had, view, [&](const OutlierSettings& other) {
    const OutlierRule& saved = rule_for(other, asset);
    return saved.days == rule.days && saved.tz == rule.tz && saved.field == rule.field;
  });
}

std::optional<std::size_t> find_average(std::span<const AverageSettings> had, const AverageSettings& view) {
  return find_view(had, view.name, [&](const AverageSettings& saved) {
    return saved.last == view.last && saved.field == view.field && saved.weighted == view.weighted;
  });
}

std::optional<std::size_t> find_series(std::span<const CandleSettings> had, const CandleSettings& view,
                                       const Interval& interval) {
  std::size_t first = 0;
  for (const CandleSettings& saved : had) {
    if (saved.name == view.name && saved.tz == view.tz && saved.offset_ns == view.offset_ns) {
      const auto found = std::ranges::find(saved.intervals, interval.name, &Interval::name);
      if (found != saved.intervals.end()) return first + (found - saved.intervals.begin());
    }
    first += saved.intervals.size();
  }
  return std::nullopt;
}

}  // namespace tapeline::views
