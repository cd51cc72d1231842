// An engine's counters, as its control socket gives them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <tapeline/subscriber.hpp>

namespace tapeline::ipc {

struct ShardStatus {
  std::uint32_t core = 0;
  std::uint32_t assets = 0;
  std::uint64_t alerts = 0;
  std::uint64_t candles = 0;  // closed or revised
  std::uint64_t stored_bytes = 0;
  std::uint64_t unsynced_rows = 0;
  Text<255> storage_trouble;  // why it cannot store, and so holds the feeds back; empty if it can
};

// Since the data directory was made or, with none, since the engine started.
// All unnamed feeds are counted together.
struct FeedStatus {
  Name name;
  std::uint32_t producers = 0;        // attached now
  std::uint32_t rings_set_aside = 0;  // because they were corrupt
  Counts counts;
};

struct EngineStatus {
  EngineState state = EngineState::running;
  std::uint64_t epoch = 0;
  bool has_storage = false;
  std::vector<ShardStatus> shards;  // these two are empty if the engine did not answer
  std::vector<FeedStatus> feeds;

  Counts counts() const;
};

// Throws Error if no such engine is up.
EngineStatus fetch_status(const std::string& engine);

}  // namespace tapeline::ipc
