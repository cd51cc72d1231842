#include "tests/model/average_model.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include <fmt/format.h>

#include "tests/model/wide_mean.hpp"

namespace tapeline::testing {
namespace {

using views::AverageSettings;
using Window = std::vector<const Record*>;
using Multiset = std::vector<std::pair<double, double>>;  // values and their weights, sorted

void put(Window& window, const Record& record, std::size_t last) {
  std::erase_if(window, [&](const Record* earlier) { return record.replaces(*earlier); });
  const auto is_later = [&](const Record* other) { return other->time_ns > record.time_ns; };
  window.insert(std::find_if(window.begin(), window.end(), is_later), &record);
  if (window.size() > last) window.erase(window.begin());
}

Multiset multiset_of(const Window& window, const AverageSettings& view) {
  Multiset values;
  for (const Record* record : window) {
    const double amount = record->amount.value_or(0);
    values.emplace_back(view.field == AverageSettings::Field::price ? *record->price : amount,
                        view.weighted ? amount : 1);
  }
  std::sort(values.begin(), values.end());
  return values;
}

struct AssetState {
  Window window;
  Multiset values;
  std::uint64_t version = 0;
  std::deque<Average> unmatched;
};

std::string fault_in_next(const AssetState& state) {
  if (state.unmatched.empty()) return "is missing";
  const Average& average = state.unmatched.front();
  WideMean sums;
  for (const auto& [value, weight] : state.values) sums.add(value, weight);
  if (average.version == state.version && average.count == state.window.size() &&
      average.time_ns == state.window.back()->time_ns && admits(sums.mean(), average.value)) {
    return "";
  }
  return fmt::format("should be {} of {} values at {}, but version {} is {} of {} at {}",
                     sums.mean().value_or(Figure{std::nan("")}).value, state.window.size(),
                     state.window.back()->time_ns, average.version, average.value.value_or(std::nan("")),
                     average.count, average.time_ns);
}

}  // namespace

std::string fault_in_averages(const Records& records, const std::vector<Average>& averages,
                              const AverageSettings& view) {
  std::map<std::string, AssetState> by_asset;
  for (const Average& average : averages) {
    if (average.view == view.name) by_asset[average.asset.str()].unmatched.push_back(average);
  }
  for (const Record& record : records) {
    if (!record.price) continue;
    AssetState& state = by_asset[record.asset];
    put(state.window, record, view.last);
    Multiset values = multiset_of(state.window, view);
    if (values == state.values) continue;
    state.values = std::move(values);
    ++state.version;
    const std::string fault = fault_in_next(state);
    if (!fault.empty()) return fmt::format("version {} of {} {}", state.version, record.asset, fault);
    state.unmatched.pop_front();
  }
  for (const auto& [asset, state] : by_asset) {
    if (!state.unmatched.empty()) return fmt::format("{} should end at version {}", asset, state.version);
  }
  return "";
}

}  // namespace tapeline::testing
