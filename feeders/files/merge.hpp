#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <queue>
#include <vector>

#include "feeders/files/input.hpp"

namespace tapeline::feeders {

// Takes the earliest of the inputs' next records, the earlier input first on a tie. Each input keeps
// its own order. Records are copied only where the inputs interleave.
class Merge {
 public:
  Merge(std::deque<Input>& inputs, AssetNames& names);

  Batch next();
  void reject(std::size_t index, Outcome cause);

 private:
  struct Head {
    std::int64_t time_ns;
    std::size_t input;

    friend bool operator>(const Head& left, const Head& right) {
      return left.time_ns != right.time_ns ? left.time_ns > right.time_ns : left.input > right.input;
    }
  };

  // Records of the batch that are neighbours in one input.
  struct Run {
    std::size_t first_index;
    std::size_t input;
    std::size_t first_position;
  };

  void advance(std::size_t input);
  std::size_t count_before_others(std::size_t input) const;

  std::deque<Input>& inputs_;
  AssetNames& names_;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads_;
  std::optional<std::size_t> used_up_;  // the input whose chunk ended the batch, and still backs it

  std::vector<Run> runs_;
  std::vector<Stretch> stretches_;
  std::vector<Trade> trades_;
  std::vector<Bar> bars_;
};

}  // namespace tapeline::feeders
