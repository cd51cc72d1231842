// Which saved state a view can go on from when the settings have changed.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "engine/views/settings.hpp"

namespace tapeline::views {

// The wanted views in which some asset would find no saved state; of a candle view, only such intervals.
Settings missing_from(const Settings& had, const Settings& wanted);

// Each gives the index of what was had that matches. Of several it prefers the view of the same name.
std::optional<std::size_t> find_window(std::span<const OutlierSettings> had, std::string_view view,
                                       const OutlierRule& rule, std::string_view asset);
std::optional<std::size_t> find_average(std::span<const AverageSettings> had, const AverageSettings& view);
// Series are counted through all views.
std::optional<std::size_t> find_series(std::span<const CandleSettings> had, const CandleSettings& view,
                                       const Interval& interval);

}  // namespace tapeline::views
