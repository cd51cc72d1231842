#pragma once

#include <optional>
#include <string>

#include <tapeline/tapeline.hpp>

#include "engine/runtime/config.hpp"
#include "tests/support/clients.hpp"
#include "tests/support/engine_name.hpp"
#include "tests/support/numbered_trades.hpp"

namespace tapeline::runtime {
class Engine;
}

namespace tapeline::testing {

// The default views with these shortcuts. No candle closes in silence, so results depend on records alone.
runtime::Config config_with(const runtime::Shortcuts& shortcuts = {});
inline runtime::Config every_trade_alerts() { return config_with({{"quantile", lowest_quantile}}); }

// An engine in this process. Its shards nap and share one core, so any number of them runs anywhere.
class TestEngine {
 public:
  TestEngine();  // not started
  explicit TestEngine(const runtime::Config& config, std::size_t shards = 1);
  ~TestEngine();

  // From the next start on. Until then it is ephemeral.
  void store_in(std::string directory) { data_ = std::move(directory); }
  void start(const runtime::Config& config, std::size_t shards = 1, Idle idle = Idle::sleep);
  void stop();
  bool is_running() const { return engine_ != nullptr; }

  const EngineName& name() const { return name_; }
  ipc::FeedStatus status_of(std::string_view feed) const { return status_of_feed(name_.str(), feed); }

  Producer producer(const std::string& feed = {}) const {
    return Producer({.engine = name_.str(), .feed = feed, .timeout = patience});
  }

  template <class Result>
  Subscriber<Result> subscriber(const std::optional<Cursor>& from = {}, bool forming = false) const {
    return Subscriber<Result>({name_.str(), from, forming, Idle::sleep, patience});
  }

 private:
  EngineName name_;
  std::optional<std::string> data_;
  std::unique_ptr<runtime::Engine> engine_;
};

}  // namespace tapeline::testing
