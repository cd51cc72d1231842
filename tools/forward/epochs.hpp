// Which epoch made a result. After a crash an engine goes on serving the results that survived it, and
// those must keep the key that they may already have been sent with.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include <tapeline/options.hpp>

#include "ipc/layout.hpp"
#include "tools/forward/backoff.hpp"

namespace tapeline::forward {

class Epochs {
 public:
  Epochs() = default;
  // Asks for `current` and those before it. It waits for the engine, as a subscriber does.
  Epochs(const std::string& engine, EngineTimeout timeout, ipc::Topic topic, std::uint64_t current,
         const TakeTurn& take_turn);

  std::uint64_t maker_of(std::uint32_t shard, std::uint64_t seq) const;
  bool has(std::uint64_t epoch) const;
  bool are_stored() const { return are_stored_; }

 private:
  struct Epoch {
    std::uint64_t id = 0;
    std::vector<std::uint64_t> inherited;  // each shard's last seq from the epochs before

    static auto fields(auto& self) { return std::tie(self.id, self.inherited); }
  };

  bool ask(const std::string& engine, ipc::Topic topic);

  std::vector<Epoch> epochs_;  // oldest first
  bool are_stored_ = false;
};

}  // namespace tapeline::forward
