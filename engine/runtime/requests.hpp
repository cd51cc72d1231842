#pragma once

#include <deque>

#include "engine/runtime/feeds.hpp"
#include "engine/runtime/storage.hpp"
#include "ipc/control.hpp"

namespace tapeline::runtime {

struct EngineParts {
  std::uint64_t run;
  Feeds* feeds;
  std::deque<ShardThread>* shards;
  Storage* storage;  // null if it is ephemeral
};

// Answers one connection to the control socket, and returns when the client is done with it.
void answer_request(ipc::Connection& client, const EngineParts& engine);

}  // namespace tapeline::runtime
