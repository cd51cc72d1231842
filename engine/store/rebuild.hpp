#pragma once

#include <memory>

#include "engine/store/shard_store.hpp"
#include "engine/views/views.hpp"

namespace tapeline::store {

// The wanted views that have to be built from the journal.
views::Settings views_to_build(const ShardStore& store, const views::Settings& wanted);

// Views with the wanted settings, which take over what they can from the recovered ones and build the rest.
// The past raises no alert, and its candles are stored without being published. Nothing counts until the
// store's next commit, which should list a snapshot of these views.
std::unique_ptr<views::Views> change_views(ShardStore& store, const views::Views& recovered,
                                           const views::Settings& wanted);

}  // namespace tapeline::store
