#include "engine/store/holdings.hpp"

#include <absl/container/flat_hash_set.h>

#include "engine/store/stale_bars.hpp"

namespace tapeline::store {

void Holdings::visit_recent(const Selection& selection, std::vector<StoredAlert>& /*made*/,
                            absl::FunctionRef<void(const StoredAlert&)> visit) const {
  for (const auto& results : recent) {
    for (const StoredAlert& row : results->alerts) {
      if (selection.holds(row)) visit(row);
    }
  }
}

void Holdings::visit_recent(const Selection& selection, std::vector<StoredCandle>& made,
                            absl::FunctionRef<void(const StoredCandle&)> visit) const {
  StaleBars stale(*this);
  for (const auto& results : recent) {
    for (const StoredCandle& row : results->candles) {
      if (!selection.holds(row)) continue;
      if (row.change == StoredCandle::Change::stale_bars) {
        stale.add(row);
      } else {
        visit(row);
      }
    }
  }
  stale.aggregate(made);
  for (const StoredCandle& row : made) visit(row);
}

NumberSet Holdings::assets_named(const std::vector<std::string>& names) const {
  if (names.empty()) return {};
  const absl::flat_hash_set<std::string> wanted(names.begin(), names.end());
  std::vector<std::uint32_t> numbers;
  for (std::uint32_t number = 0; number < assets.size(); ++number) {
    if (wanted.contains(assets[number])) numbers.push_back(number);
  }
  return NumberSet(std::move(numbers));
}

}  // namespace tapeline::store
