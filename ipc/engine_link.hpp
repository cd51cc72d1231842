// A client's read-only view of one run of an engine.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>

#include <tapeline/subscriber.hpp>

#include "ipc/clock.hpp"
#include "ipc/layout.hpp"
#include "ipc/segment.hpp"

namespace tapeline::ipc {

class EngineLink {
 public:
  // Returns nothing unless an engine of that name is up. Throws Error if its layout is another version.
  static std::optional<EngineLink> open(const std::string& engine);

  // Makes a system call.
  EngineState state() const;
  bool has_ended() const {
    const EngineState now = state();
    return now == EngineState::stopped || now == EngineState::dead;
  }

  // Once it has ended, since /dev/shm may have no room for its successor otherwise. The header stays, and the
  // rings are empty.
  void let_go() { segment_.let_go(sizeof(EngineHeader)); }

  const std::string& name() const { return name_; }
  const EngineHeader& header() const { return EngineLayout::header(segment_.data()); }
  std::span<const ShardOutput> shards() const { return EngineLayout::parts(segment_.data(), shard_count_); }

  // When a busy client should next make sure that this engine is still there.
  std::uint64_t next_check_ticks() const { return ticks_now() + to_ticks(50'000'000, header().ns_per_tick); }

 private:
  EngineLink(std::string name, Segment segment)
      : name_(std::move(name)), segment_(std::move(segment)), shard_count_(header().shard_count) {}

  std::string name_;
  Segment segment_;
  std::uint32_t shard_count_;
};

// The time that a client spends without an engine.
class EngineWait {
 public:
  EngineWait(std::string engine, EngineTimeout timeout) : engine_(std::move(engine)), timeout_(timeout) {}

  // Throws Error once the timeout has passed.
  void check() const;
  // Checks, and sleeps a little.
  void pause() const;

 private:
  std::string engine_;
  EngineTimeout timeout_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

[[noreturn]] void throw_no_engine(const std::string& engine);

}  // namespace tapeline::ipc
