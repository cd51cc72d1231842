#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tapeline/error.hpp>
#include <tapeline/options.hpp>
#include <tapeline/results.hpp>

namespace tapeline {

enum class EngineState {
  running,  // though it may have nothing to say
  stalled,  // its process exists, but a shard has not moved for a second
  stopped,  // it shut down in good order
  dead,     // it crashed or was killed
};

std::string_view name_of(EngineState state);

// A place in the log of alerts, or of closed candles. The default is before the first result.
struct Cursor {
  std::uint64_t epoch = 0;         // names one unbroken numbering of results
  std::vector<std::uint64_t> seq;  // the last one received from each shard

  // As "EPOCH:SEQ,SEQ", or "start" for the default. parse() throws UsageError.
  std::string to_string() const;
  static Cursor parse(std::string_view text);

  friend bool operator==(const Cursor&, const Cursor&) = default;
};

struct SubscriberOptions {
  std::string engine = "default";
  // Alerts and closed candles that follow this place. Without one, those from now on.
  std::optional<Cursor> from{};
  bool forming = false;  // for candles: also those that have not closed yet
  Idle idle = Idle::adaptive;
  EngineTimeout timeout{};
  WhileWaiting while_waiting{};
};

// Receives Alerts, Candles or Averages. Like a Producer, it takes one call at a time, in its own process.
//
// Alerts and closed candles come once each, in each shard's order. Averages and forming candles start
// with every asset's current value and go on with changes; under load, only with the newest.
// The engine never waits for a subscriber: one that falls behind catches up from storage. If the engine is
// restarted, the subscriber goes on with the new one.
template <class Result>
class Subscriber {
 public:
  // Waits for the engine.
  explicit Subscriber(SubscriberOptions options = {});
  Subscriber(Subscriber&& other) noexcept;
  Subscriber& operator=(Subscriber&& other) noexcept;
  ~Subscriber();

  // The next result, if one is there.
  std::optional<Result> poll();
  // The next result, or nothing once the time is up.
  std::optional<Result> wait(std::chrono::nanoseconds timeout);

  EngineState engine_state() const;

  // Just after the last result received.
  Cursor cursor() const;
  // How many alerts or closed candles this subscriber came too late for: `retain` had removed them, or
  // the engine is ephemeral and had overwritten them.
  std::uint64_t missed() const;
  // How often an engine has started without all of the last one's results, so that a seq may be used again.
  std::uint64_t new_epochs() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

extern template class Subscriber<Alert>;
extern template class Subscriber<Candle>;
extern template class Subscriber<Average>;

}  // namespace tapeline
