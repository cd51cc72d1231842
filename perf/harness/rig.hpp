// What a measurement runs on: an engine in a process of its own, with 30 days of history, this process as its
// first producer, and any other producers and subscribers. These keep off the shards' cores if they can.
// Averages and forming candles are followed, though not read, because the engine works them out only for a
// follower.
#pragma once

#include <cstdint>
#include <optional>

#include <tapeline/tapeline.hpp>

#include "perf/harness/crew.hpp"
#include "perf/harness/engine_process.hpp"

namespace tapeline::perf {

struct RigOptions {
  EngineOptions engine;
  LoadShape load;
  std::uint64_t history = 30'000'000;  // trades, spread over 30 days
  std::uint32_t producers = 1;         // with this process
  std::uint32_t other_subscribers = 0;
};

class Rig {
 public:
  // Trades to come are dated in the past too, so say at most how many there will be.
  Rig(const RigOptions& options, std::uint64_t trades_to_come);

  const RigOptions& options() const { return options_; }
  EngineProcess& engine() { return engine_; }
  Producer& producer() { return producer_; }
  Load& load() { return load_; }
  double ns_per_tick() const { return ns_per_tick_; }
  bool has_two_cores() const { return core_count_ > 1; }
  // Whether there are too few for each shard, producer and subscriber to have its own.
  bool shares_cores() const;

  // Call first. The other producers and subscribers join after it.
  void publish_history();

  // The number of the load's next trade, whichever producer it falls to.
  std::uint64_t position() const { return position_; }

  // Has the other producers start on their shares of the trades up to `order.end`. The caller sends its own.
  void start_others(const Order& order);
  void wait_for_others() { crew_->wait_for_producers(); }
  // Has every producer send its share, and waits until they have.
  void send(const Order& order);
  // Publishes a trade that is not of the load.
  void publish_extra(const Trade& trade);

  // Throws Error unless every trade so far has been applied.
  void check_all_applied();

  std::uint64_t alerts_since_history() const { return engine_.alerts() - history_alerts_; }
  // Waits for the other subscribers to reach the last alert. Returns the most that any one has missed.
  std::uint64_t wait_for_subscribers() { return crew_->wait_for_subscribers(alerts_since_history()); }

 private:
  RigOptions options_;
  std::size_t core_count_ = runtime::allowed_cores().size();
  EngineProcess engine_;
  Load load_;
  Producer producer_;
  Subscriber<Average> averages_;
  Subscriber<Candle> candles_;
  double ns_per_tick_;
  std::uint64_t position_ = 0;
  std::uint64_t extra_trades_ = 0;
  std::uint64_t history_alerts_ = 0;
  std::optional<Crew> crew_;
};

}  // namespace tapeline::perf
