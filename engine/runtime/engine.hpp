// A running engine: its shared memory, its shards, its storage and its control socket.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "engine/runtime/feeds.hpp"
#include "engine/runtime/storage.hpp"
#include "ipc/control.hpp"

namespace tapeline::runtime {

struct EngineOptions {
  std::string name = "default";
  Config config;
  std::vector<Core> cores;  // one shard on each; if empty, one on the last allowed core
  Idle idle = Idle::adaptive;
  ipc::Access access;
  std::optional<store::Path> data;  // without it, the engine is ephemeral
};

class Engine {
 public:
  // Clients can join as soon as this returns.
  explicit Engine(const EngineOptions& options);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() { stop(); }

  // Applies what is in the rings, stores it, tells the clients, and removes the shared memory that nobody
  // needs. Returns false if some records could not be stored; they wait there for the next engine.
  bool stop();

  const std::vector<Core>& cores() const { return cores_; }

 private:
  void start(const EngineOptions& options);
  void start_shards(const EngineOptions& options, const ipc::EngineHeader& header);
  void start_feeds(const EngineOptions& options, const ipc::EngineHeader& header);
  void serve_clients(const std::stop_token& stop);

  std::vector<Core> cores_;
  ipc::Segment segment_;
  bool has_stopped_ = false;
  std::optional<Storage> storage_;
  std::deque<ShardThread> shards_;
  std::optional<Feeds> feeds_;
  std::optional<ipc::Listener> listener_;
  std::jthread control_thread_;
};

}  // namespace tapeline::runtime
