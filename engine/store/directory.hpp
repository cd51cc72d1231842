// A data directory: one file that describes it, and a folder for each shard.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/store/manifest.hpp"

namespace tapeline::store {

// An unbroken numbering of results. It shares with the one before it those up to `inherited`.
struct Epoch {
  std::uint64_t id = 0;
  std::vector<Seqs> inherited;  // by shard

  static auto fields(auto& self) { return std::tie(self.id, self.inherited); }
};

struct Description {
  std::uint32_t shard_count = 0;
  std::vector<Epoch> epochs;  // oldest first
  std::string engine;         // the name of the last one
  std::string log;            // the shared memory that may hold rows which the journals lack; or empty

  static auto fields(auto& self) { return std::tie(self.shard_count, self.epochs, self.engine, self.log); }
};

// Nothing if the directory is absent or has not been used.
std::optional<Description> read_description(const Path& directory);
void write_description(const Path& directory, const Description& description);

Path shard_folder(const Path& directory, std::uint32_t shard);

// Makes the directory if need be. No other engine can use it until the result is closed.
Descriptor lock_directory(const Path& directory);

}  // namespace tapeline::store
