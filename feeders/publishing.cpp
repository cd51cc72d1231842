#include "feeders/publishing.hpp"

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>

#include "ipc/clock.hpp"

namespace tapeline::feeders {
namespace {

class Pacer {
 public:
  explicit Pacer(Pace pace) : pace_(pace) {}

  template <class Record>
  void publish(std::span<Record> records, Producer& producer) {
    while (!records.empty()) {
      const auto due = records.first(wait_for_due(records));
      if (pace_.stamp_now) {
        const std::int64_t now_ns = wall_clock_ns();
        for (Record& record : due) record.time_ns = now_ns;
      }
      producer.publish(due);
      sent_ += due.size();
      records = records.subspan(due.size());
    }
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  // Sleeps until the first record is due, and returns how many are by then.
  template <class Record>
  std::size_t wait_for_due(std::span<Record> records) {
    if (pace_.rate == 0 && pace_.speed == 0) return records.size();
    if (sent_ == 0) {
      start_ = Clock::now();
      first_time_ns_ = static_cast<double>(records.front().time_ns);
    }
    const auto due_after = [&](std::size_t index) {
      return Seconds(pace_.rate != 0 ? static_cast<double>(sent_ + index) / pace_.rate
                                     : (static_cast<double>(records[index].time_ns) - first_time_ns_) / 1e9 /
                                           pace_.speed);
    };
    Seconds elapsed = Clock::now() - start_;
    for (; elapsed < due_after(0); elapsed = Clock::now() - start_) {
      std::this_thread::sleep_for(std::min(due_after(0) - elapsed, Seconds(60)));
    }
    std::size_t count = 1;
    while (count < records.size() && due_after(count) <= elapsed) ++count;
    return count;
  }

  Pace pace_;
  std::uint64_t sent_ = 0;
  Clock::time_point start_;
  double first_time_ns_ = 0;
};

}  // namespace

void AssetBinder::introduce(std::uint32_t index) {
  if (index >= assets_.size()) assets_.resize(index + 1);
  assets_[index] = producer_->asset(source_->asset_name(index));
}

void publish_all(Source& source, Producer& producer, Pace pace) {
  AssetBinder binder(source, producer);
  Pacer pacer(pace);
  const auto publish = [&](auto records, std::span<const Stretch> stretches) {
    if (stretches.empty()) return pacer.publish(records, producer);
    for (const Stretch& stretch : stretches) {
      if (stretch.key != 0) producer.select_source(stretch.key);
      pacer.publish(records.first(stretch.size), producer);
      records = records.subspan(stretch.size);
    }
  };
  for (Batch batch = source.next(); !batch.empty(); batch = source.next()) {
    if (batch.bars.empty()) {
      publish(binder.bind(batch.trades), batch.stretches);
    } else {
      publish(binder.bind(batch.bars), batch.stretches);
    }
  }
}

}  // namespace tapeline::feeders
