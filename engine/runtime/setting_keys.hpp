// Each setting's key, and how its text is read and checked. The file and the command line share these.
#pragma once

#include <map>
#include <string_view>

#include "engine/store/retention.hpp"
#include "engine/views/settings.hpp"

namespace tapeline::runtime {

// A setter throws UsageError for a value that is not allowed.
template <class Settings>
using Setters = std::map<std::string_view, void (*)(Settings&, std::string_view)>;

const Setters<store::Retention>& setters_of(const store::Retention& retention);
const Setters<views::OutlierRule>& setters_of(const views::OutlierRule& rule);
const Setters<views::CandleSettings>& setters_of(const views::CandleSettings& settings);
const Setters<views::AverageSettings>& setters_of(const views::AverageSettings& settings);

std::int64_t parse_positive_duration_ns(std::string_view text);
std::int64_t parse_non_negative_duration_ns(std::string_view text);

}  // namespace tapeline::runtime
