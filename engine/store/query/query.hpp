// Answers queries from a store, whether or not an engine is running on it.
#pragma once

#include <functional>
#include <span>

#include <tapeline/query.hpp>

#include "engine/store/shard_store.hpp"
#include "engine/store/views_access.hpp"

namespace tapeline::store {

struct ShardAccess {
  const ShardStore* store = nullptr;  // thresholds and averages need none
  ViewsAccess views;
  std::function<void()> catch_up;               // passes to the store all that the views have applied
  std::function<void()> between_reads = [] {};  // may throw, to end a long search

  Holdings holdings() const {
    catch_up();
    return store->holdings();
  }
};
using Shards = std::span<const ShardAccess>;

// Returns whether it wants more.
template <class Result>
using Emit = absl::FunctionRef<bool(const Result&)>;

// These leave the limit to `emit`. They throw UsageError for a query that makes no sense.

// Each shard's in the order accepted; the shards are merged by time.
void find(Shards shards, const Query& query, Emit<StoredTrade> emit);
void find(Shards shards, const Query& query, Emit<Alert> emit);
// Each once, as it now stands, by start, then asset, then view and interval.
void find(Shards shards, const Query& query, Emit<Candle> emit);
// By asset, then view.
void find(Shards shards, const Query& query, Emit<Threshold> emit);
void find(Shards shards, const Query& query, Emit<Average> emit);

template <class Result>
void answer(Shards shards, const Query& query, Emit<Result> emit) {
  std::uint64_t left = query.limit;
  const auto within_limit = [&](const Result& result) { return left != 0 && emit(result) && --left != 0; };
  find(shards, query, Emit<Result>(within_limit));
}

// Some of the published results that follow a `seq`, in order: at least one, if any is held.
void read_history(const Holdings& held, std::uint32_t shard, std::uint64_t after, Emit<Alert> emit);
void read_history(const Holdings& held, std::uint32_t shard, std::uint64_t after, Emit<Candle> emit);

}  // namespace tapeline::store
