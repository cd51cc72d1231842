#pragma once

#include <chrono>
#include <functional>

#include "feeders/source.hpp"
#include "tools/jobs/attendant.hpp"

namespace tapeline::jobs {

// A source with someone watching, who gets a turn before each read but the first.
class AttendedSource final : public feeders::Source {
 public:
  // The columns are known after the first read.
  AttendedSource(feeders::Source& source, Attendant attendant,
                 std::function<void(feeders::Batch)> after_first_read = {})
      : source_(&source), attendant_(std::move(attendant)), after_first_read_(std::move(after_first_read)) {}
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
  Attendant attendant_;
  std::function<void(feeders::Batch)> after_first_read_;
  std::uint64_t records_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_drawing_ = start_ + std::chrono::milliseconds(400);
};

}  // namespace tapeline::jobs
