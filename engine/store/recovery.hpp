// Brings a shard's views, and the results that were not yet in its tables, back to where they were.
#pragma once

#include <memory>
#include <span>

#include "engine/store/shard_store.hpp"
#include "engine/views/views.hpp"
#include "ipc/clock.hpp"

namespace tapeline::store {

struct Recovered {
  std::unique_ptr<views::Views> views;
  bool is_exact = true;           // or else later results may differ from those that were published
  std::size_t bad_snapshots = 0;  // the newest so many
};

// From the newest sound snapshot and the journal. It changes no file. A reader may leave out whole kinds of
// view, and then gets no results of those kinds.
Recovered recover(ShardStore& store, const views::Settings& some);

// Applies and stores the blocks of a killed engine's log that follow the journal. Trades that it had not
// judged yet are stamped by this clock. Returns false if some do not follow.
bool recover_log(ShardStore& store, views::Views& views, std::span<LogBlock* const> blocks,
                 const TickClock& clock);

}  // namespace tapeline::store
