// A shard's rows on disk, as a list of segments. One thread at a time appends; any may sync or look.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "engine/store/segment_file.hpp"

namespace tapeline::store {

// The segments that are closed and on disk. Files from `until` on are surveyed whenever a journal is opened.
struct ClosedSegments {
  std::vector<Segment> list;
  Position until = 0;

  static auto fields(auto& self) { return std::tie(self.list, self.until); }
};

class Journal {
 public:
  // It changes no file. Rows up to `known_end` have been applied, so it warns if it lacks any of them.
  Journal(Path folder, const ClosedSegments& closed, Position known_end, const Warn& warn);

  // Whether rows that were once on disk have gone.
  bool has_lost_rows() const { return has_lost_rows_; }

  // Call it before the first append(). It cuts off torn tails, and syncs what a killed engine had written.
  void repair();

  // The blocks start at end(), and are at most max_frame_blocks. When it throws, nothing was written.
  void append(std::span<const LogBlock* const> blocks);
  bool is_failing() const { return is_failing_; }
  // Returns once all that was appended before the call is on disk.
  void sync();
  // The next append() starts a new file. It must not run at the same time as this.
  void close_segment();

  // For a closed segment that has been rewritten, or is to be removed.
  void replace(const Segment& segment);
  void forget(const Segment& segment);

  Position end() const;
  Position synced_end() const;
  std::vector<Segment> segments(Position ending_after = 0) const;
  ClosedSegments closed_segments(Position until) const;

 private:
  void add_surveyed(const Segment& segment);
  void guarding_trust(absl::FunctionRef<void()> work);

  Path folder_;
  bool has_lost_rows_ = false;
  std::vector<Segment> surveyed_;  // until repair()
  ArchiveWriter entry_;

  std::mutex sync_mutex_;
  mutable std::mutex mutex_;
  std::vector<Segment> segments_;
  std::unique_ptr<FrameWriter> open_;  // the last segment, unless that is closed
  Position end_ = 0;
  Position synced_end_ = 0;
  std::atomic<bool> is_failing_ = false;
  std::string sync_failure_;  // which lasts
};

}  // namespace tapeline::store
