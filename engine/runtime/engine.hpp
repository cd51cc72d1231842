// A running engine: its shared memory, its shards and its control socket.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "engine/runtime/feeds.hpp"
#include "ipc/control.hpp"

namespace tapeline::runtime {

struct EngineOptions {
  std::string name = "default";
  Config config;
  std::vector<Core> cores;  // one shard on each; if empty, one on the last allowed core
  Idle idle = Idle::adaptive;
  ipc::Access access;
};

class Engine {
 public:
  // Clients can join as soon as this returns.
  explicit Engine(const EngineOptions& options);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  // Applies what is in the rings, tells the clients, and removes all shared memory.
  ~Engine();

  const std::vector<Core>& cores() const { return cores_; }

 private:
  void start(const EngineOptions& options);
  void shut_down();
  void serve_clients(const std::stop_token& stop);

  std::vector<Core> cores_;
  ipc::Segment segment_;
  std::deque<ShardThread> shards_;
  std::optional<Feeds> feeds_;
  std::optional<ipc::Listener> listener_;
  std::jthread control_thread_;
};

}  // namespace tapeline::runtime
