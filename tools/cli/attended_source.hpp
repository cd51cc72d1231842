#pragma once

#include <chrono>
#include <functional>

#include "feeders/source.hpp"

namespace tapeline::cli {

// A source with someone watching: long work shows a progress bar, and the command gets a turn around reads.
class AttendedSource final : public feeders::Source {
 public:
  struct Hooks {
    std::function<void(feeders::Batch)> after_first_read;  // when the columns are known
    std::function<void()> before_read;                     // which, from a pipe, may wait
  };

  AttendedSource(feeders::Source& source, Hooks hooks) : source_(&source), hooks_(std::move(hooks)) {}
  AttendedSource(const AttendedSource&) = delete;
  AttendedSource& operator=(const AttendedSource&) = delete;
  ~AttendedSource() override;

  feeders::Batch next() override;
  std::string_view asset_name(std::uint32_t index) const override { return source_->asset_name(index); }
  void reject(std::size_t index, Outcome cause) override { source_->reject(index, cause); }
  feeders::Progress progress() const override { return source_->progress(); }

 private:
  using Clock = std::chrono::steady_clock;

  feeders::Source* source_;
  Hooks hooks_;
  std::uint64_t records_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_drawing_ = start_ + std::chrono::milliseconds(400);
};

}  // namespace tapeline::cli
