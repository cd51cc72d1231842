#include <algorithm>

#include "engine/store/manifest.hpp"

namespace tapeline::store {
namespace {

std::vector<StoredSeries> list_series(const views::Settings& settings) {
  std::vector<StoredSeries> all;
  for (const views::CandleSettings& view : settings.candles) {
    for (const views::Interval& interval : view.intervals)
      all.push_back({view.name, interval, view.tz, view.offset_ns});
  }
  return all;
}

// The size of the list if it is not there.
std::uint32_t number_in(const std::vector<StoredSeries>& known, const StoredSeries& series) {
  const auto identity = [](const StoredSeries& one) {
    return std::tie(one.view, one.interval.name, one.tz, one.offset_ns);
  };
  return static_cast<std::uint32_t>(std::ranges::find(known, identity(series), identity) - known.begin());
}

std::uint32_t number_in(const std::vector<std::string>& known, const std::string& name) {
  return static_cast<std::uint32_t>(std::ranges::find(known, name) - known.begin());
}

}  // namespace

void Schema::change_to(const views::Settings& wanted, Position position, std::int64_t removed_ns) {
  const std::vector<std::uint32_t> had = series_of(settings);
  for (const std::uint32_t number : had) series.at(number).stored_until = position;
  settings = wanted;
  for (const StoredSeries& one : list_series(settings)) {
    const std::uint32_t number = number_in(series, one);
    if (number == series.size()) series.push_back(one);
    if (std::ranges::count(had, number) == 0) series[number].whole_from_ns = removed_ns;
  }
  for (const views::OutlierSettings& view : settings.outliers) {
    if (number_in(alert_views, view.name) == alert_views.size()) alert_views.push_back(view.name);
  }
}

std::vector<std::uint32_t> Schema::alert_views_of(const views::Settings& some) const {
  std::vector<std::uint32_t> numbers;
  numbers.reserve(some.outliers.size());
  for (const views::OutlierSettings& view : some.outliers)
    numbers.push_back(number_in(alert_views, view.name));
  return numbers;
}

std::vector<std::uint32_t> Schema::series_of(const views::Settings& some) const {
  std::vector<std::uint32_t> numbers;
  for (const StoredSeries& one : list_series(some)) numbers.push_back(number_in(series, one));
  return numbers;
}

}  // namespace tapeline::store
