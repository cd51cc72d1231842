// Tells on standard error what a subscriber has learnt besides results, each thing once.
#pragma once

#include <cstdint>
#include <utility>

#include <fmt/core.h>

#include <tapeline/subscriber.hpp>

#include "tools/output/console.hpp"

namespace tapeline::output {

class SubscriberNotes {
 public:
  // After a wait. Asking for the state takes a system call, and a result shows that nothing has gone wrong.
  void note_state(const auto& subscriber, bool has_result) {
    if (has_result && state_ == EngineState::running) return;
    const EngineState state = subscriber.engine_state();
    if (std::exchange(state_, state) != state) note(fmt::format("the engine is {}", name_of(state)));
  }

  // Returns whether there is one.
  bool note_new_epoch(const auto& subscriber) {
    const std::uint64_t epochs = subscriber.new_epochs();
    if (std::exchange(new_epochs_, epochs) == epochs) return false;
    note(
        "the engine has started a new epoch: it lost records, or has other data, so a seq may be used again");
    return true;
  }

  void note_missed(const auto& subscriber) {
    const std::uint64_t more = subscriber.missed() - missed_;
    if (more == 0) return;
    note(fmt::format(
        "missed {} results: an ephemeral engine has overwritten them, or `retain` has removed them", more));
    missed_ += more;
  }

  std::uint64_t missed() const { return missed_; }

 private:
  EngineState state_ = EngineState::running;
  std::uint64_t new_epochs_ = 0;
  std::uint64_t missed_ = 0;
};

}  // namespace tapeline::output
