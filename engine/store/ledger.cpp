#include "engine/store/ledger.hpp"

#include "ipc/archive.hpp"

namespace tapeline::store {
namespace {

using views::Entry;

FeedSession& session_of(Ledger& ledger, std::uint32_t feed) {
  require(feed < ledger.feeds.size(), "a row is of an unknown feed");
  return ledger.feeds[feed].session;
}

void start_session(Ledger& ledger, const views::Block& block, std::uint32_t row) {
  if (block.feed[row] >= ledger.feeds.size()) ledger.feeds.resize(block.feed[row] + 1);
  FeedAccount& feed = ledger.feeds[block.feed[row]];
  feed.name = block.text_of(row);
  feed.earlier_counts += feed.session.counts;
  feed.session = {.id = block.trade_id[row]};
}

void bind_asset(Ledger& ledger, const views::Block& block, std::uint32_t row) {
  const std::uint64_t index = block.trade_id[row];
  require(index < max_assets && block.asset[row] < ledger.assets.size(), "a binding is out of range");
  bind(session_of(ledger, block.feed[row]).assets, index,
       block.outcome[row] == Outcome::applied ? std::optional(block.asset[row]) : std::nullopt);
}

void apply_other(Ledger& ledger, const views::Block& block, std::uint32_t row) {
  switch (block.entry[row]) {
    case Entry::dropped:
      ++session_of(ledger, block.feed[row]).counts[block.outcome[row]];
      break;
    case Entry::new_asset:
      require(block.asset[row] == ledger.assets.size(), "an asset is numbered out of turn");
      ledger.assets.emplace_back(block.text_of(row));
      break;
    case Entry::new_feed:
      start_session(ledger, block, row);
      break;
    case Entry::binding:
      bind_asset(ledger, block, row);
      break;
    case Entry::position:
      if (const auto source = static_cast<std::uint64_t>(block.time_ns[row]); source != 0) {
        session_of(ledger, block.feed[row]).source = source;
        ledger.positions[source] = block.trade_id[row];
      }
      break;
    default:
      break;
  }
}

}  // namespace

void Ledger::apply(const views::Block& block, views::Rows rows) {
  for (std::uint32_t row = rows.begin; row < rows.end;) {
    const std::uint32_t first = row;
    while (row < rows.end && block.entry[row] <= Entry::bar && block.feed[row] == block.feed[first]) ++row;
    if (row != first) {
      session_of(*this, block.feed[first]).counts[Outcome::applied] += row - first;
    } else {
      apply_other(*this, block, row++);
    }
  }
}

}  // namespace tapeline::store
