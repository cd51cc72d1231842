// The shared memory that holds an engine's logs. It outlives an engine that is killed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/log.hpp"
#include "engine/store/frame_file.hpp"
#include "ipc/segment.hpp"

namespace tapeline::runtime {

class LogSegment {
 public:
  static LogSegment create(const std::string& engine, std::uint64_t run, const store::Path& directory,
                           std::uint32_t shard_count);
  // What a killed engine left. Nothing if it has gone, if a running engine has it, or if this directory is a
  // copy of one that still needs it.
  static std::optional<LogSegment> open_left(const std::string& name, const store::Path& directory,
                                             std::uint32_t shard_count);

  // Removes those of this engine's name that no data directory refers to any more.
  static void remove_orphans(const std::string& engine, const store::Warn& warn);

  const std::string& name() const { return name_; }
  LogRing& ring(std::uint32_t shard) const;
  void remove() { segment_.remove(); }

  struct Left {
    std::vector<store::LogBlock*> blocks;  // oldest first
    RingPlace last_read;
  };
  Left left_by(std::uint32_t shard) const;

 private:
  LogSegment(std::string name, ipc::Segment segment) : name_(std::move(name)), segment_(std::move(segment)) {}

  std::string name_;
  ipc::Segment segment_;
};

}  // namespace tapeline::runtime
