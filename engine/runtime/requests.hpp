#pragma once

#include <deque>

#include "engine/runtime/feeds.hpp"
#include "ipc/control.hpp"

namespace tapeline::runtime {

// Answers one connection to the control socket, and returns when the client is done with it.
void answer_request(ipc::Connection& client, Feeds& feeds, std::deque<ShardThread>& shards);

}  // namespace tapeline::runtime
