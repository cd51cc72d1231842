// Follows a topic and delivers it: gather, send, save the cursor. While a send is failing nothing more is
// read, so the backlog waits in the engine's storage and not here.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <tapeline/subscriber.hpp>

#include "tools/forward/cursor_file.hpp"
#include "tools/forward/destination.hpp"

namespace tapeline::forward {

enum class Topic { alerts, candles };

inline const char* name_of(Topic topic) { return topic == Topic::alerts ? "alerts" : "candles"; }

struct Options {
  std::string engine = "default";
  EngineTimeout timeout;
  Topic topic = Topic::alerts;
  std::optional<Cursor> from;       // for a cursor file that does not exist yet; without one, now
  std::vector<std::string> assets;  // empty for all
  std::uint64_t count = UINT64_MAX;
  std::chrono::nanoseconds every{};  // the least gap before a send that is not full
};

// Goes on until `count` results are delivered or it should stop. Returns how many results the engine no
// longer had. Throws Error, with the cursor still before all that was not confirmed.
std::uint64_t deliver(const Options& options, Destination& destination, CursorFile& cursor,
                      const std::function<bool()>& should_stop);

}  // namespace tapeline::forward
