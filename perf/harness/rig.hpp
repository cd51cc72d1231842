// What a measurement runs on: an engine in a process of its own, with 30 days of history, and this
// process as its feed, on another core. Averages and forming candles are followed, though not read,
// because the engine works them out only for a follower.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include <tapeline/tapeline.hpp>

#include "engine/runtime/cores.hpp"
#include "feeders/generator.hpp"
#include "feeders/publishing.hpp"
#include "tools/cli/child_process.hpp"

namespace tapeline::perf {

struct RigOptions {
  std::uint32_t assets = 200;
  std::uint64_t history = 30'000'000;  // trades, spread over 30 days
  bool ephemeral = false;
  std::string scratch_parent = "/var/tmp";  // which, unlike /tmp, is on a disk
};

class Rig {
 public:
  // Trades to come are dated in the past too, so say at most how many there will be.
  Rig(const RigOptions& options, std::uint64_t trades_to_come);

  const std::string& engine_name() const { return engine_name_; }
  cli::ChildProcess& engine() { return *engine_; }
  runtime::Core engine_core() const { return cores_.back(); }
  bool has_own_core() const { return cores_.size() > 1; }
  Producer& producer() { return producer_; }

  void publish_history();

  // The next trades of the standard load, a batch at a time. Throws Error if a signal asks for a stop.
  std::span<const Trade> next_trades();

  // Throws Error unless every trade published so far has been applied.
  void check_all_applied();

  // Kills the engine and starts it again. Returns the seconds until it is ready.
  double restart_engine();

 private:
  // The engine's data directory, if it has one.
  struct Scratch {
    ~Scratch();
    std::filesystem::path path;
  };

  void start_engine();
  Producer join_engine();

  std::vector<runtime::Core> cores_ = runtime::allowed_cores();
  std::string engine_name_;
  Scratch scratch_;
  std::optional<cli::ChildProcess> engine_;
  Producer producer_;
  Subscriber<Average> averages_;
  Subscriber<Candle> candles_;
  feeders::Generator generator_;
  feeders::AssetBinder binder_;
  std::uint64_t trades_to_come_;
};

}  // namespace tapeline::perf
