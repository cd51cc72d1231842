#include "tests/model/admission_model.hpp"

#include <algorithm>
#include <map>

namespace tapeline::testing {
namespace {

constexpr std::size_t remembered_ids = 4'096;

struct History {
  std::int64_t first_trade_ns = INT64_MAX;
  std::int64_t last_bar_end_ns = INT64_MIN;
  std::map<std::uint32_t, std::vector<std::uint64_t>> ids_by_feed;
};

Outcome admit_bar(History& history, const Record& bar) {
  const std::int64_t end_ns = bar.time_ns + bar.bar->length_ns;
  if (end_ns > history.first_trade_ns) return Outcome::bar_overlaps_trades;
  history.last_bar_end_ns = std::max(history.last_bar_end_ns, end_ns);
  return Outcome::applied;
}

Outcome admit_trade(History& history, const Record& trade) {
  if (trade.time_ns < history.last_bar_end_ns) return Outcome::trade_overlaps_bars;
  if (trade.trade_id) {
    std::vector<std::uint64_t>& ids = history.ids_by_feed[trade.feed];
    if (std::find(ids.begin(), ids.end(), *trade.trade_id) != ids.end()) return Outcome::duplicate;
    ids.push_back(*trade.trade_id);
    if (ids.size() > remembered_ids) ids.erase(ids.begin());
  }
  history.first_trade_ns = std::min(history.first_trade_ns, trade.time_ns);
  return Outcome::applied;
}

}  // namespace

std::vector<Outcome> expected_outcomes(const Records& records) {
  std::map<std::string, History> by_asset;
  std::vector<Outcome> outcomes;
  for (const Record& record : records) {
    History& history = by_asset[record.asset];
    outcomes.push_back(record.bar ? admit_bar(history, record) : admit_trade(history, record));
  }
  return outcomes;
}

Records accepted(const Records& records) {
  const std::vector<Outcome> outcomes = expected_outcomes(records);
  Records kept;
  for (std::size_t index = 0; index < records.size(); ++index) {
    if (outcomes[index] == Outcome::applied) kept.push_back(records[index]);
  }
  return kept;
}

}  // namespace tapeline::testing
