// Where a forwarder delivers. It adds results, sends them, and only then moves its cursor.
#pragma once

#include <cstdint>
#include <functional>

#include <tapeline/results.hpp>

namespace tapeline::forward {

// With its shard and seq, the epoch is a result's key. It is the same whenever the result is sent.
template <class Result>
struct Keyed {
  std::uint64_t epoch;
  const Result& result;
};

class Destination {
 public:
  virtual ~Destination() = default;

  // Before the first result, which may be hours away: makes contact, if that can be done without sending. It
  // waits and throws as send() does.
  virtual void connect(const std::function<void()>& /*take_turn*/) {}
  // Between sends, many times a second. It may throw Error.
  virtual void tend() {}

  virtual void add(Keyed<Alert> alert) = 0;
  virtual void add(Keyed<Candle> candle) = 0;

  // Whether it has as much as one send() should carry. This is what bounds its memory.
  virtual bool is_full() const = 0;

  // Returns once the other side has confirmed all that was added. It tries again for as long as a failure may
  // pass, and throws Error for one that will not. While it waits it calls take_turn(), which may throw.
  virtual void send(const std::function<void()>& take_turn) = 0;
};

}  // namespace tapeline::forward
