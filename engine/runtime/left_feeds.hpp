// The feed segments that an earlier engine left in shared memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/store/directory.hpp"
#include "ipc/segment.hpp"

namespace tapeline::runtime {

struct LeftFeed {
  std::string segment_name;
  ipc::Segment segment;
  std::uint64_t session;
};

// Returns those of the last of these epochs, oldest first, to be read on. It removes the others, unless they
// hold records for another data directory. A producer that still maps one passes its records on itself.
std::vector<LeftFeed> take_left_feeds(const std::string& engine, const std::vector<store::Epoch>& epochs);

// Passes that epoch's on to an engine of another name, except those whose producers still wait for the
// former.
void rename_left_feeds(const std::string& former_engine, const std::string& engine, std::uint64_t epoch);

}  // namespace tapeline::runtime
