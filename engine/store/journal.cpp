#include "engine/store/journal.hpp"

#include <set>

#include <fmt/core.h>

namespace tapeline::store {
namespace {

std::set<Position> segment_files_from(const Path& folder, Position from) {
  std::set<Position> firsts;
  if (!std::filesystem::exists(folder)) return firsts;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    const auto numbered = parse_file_name(file.path().filename().string());
    if (numbered && numbered->kind == FileKind::journal && numbered->number >= from)
      firsts.insert(numbered->number);
  }
  return firsts;
}

auto place_of(std::vector<Segment>& segments, const Segment& segment) {
  return std::ranges::find(segments, segment.extent.first,
                           [](const Segment& one) { return one.extent.first; });
}

}  // namespace

Journal::Journal(Path folder, const ClosedSegments& closed, Position known_end, const Warn& warn)
    : folder_(std::move(folder)), end_(closed.until) {
  const auto note_loss = [&](Position first, Position end) {
    if (first >= end) return;
    has_lost_rows_ = true;
    warn(fmt::format("the journal in {} has lost its rows from {} to {}", folder_.string(), first, end));
  };

  for (const Segment& listed : closed.list) {
    std::error_code absent;
    if (std::filesystem::file_size(folder_ / listed.name(), absent) == listed.bytes) {
      segments_.push_back(listed);
    } else if (absent) {
      note_loss(listed.extent.first, listed.extent.end);
    } else {
      add_surveyed(survey_segment(folder_, listed.extent.first, warn));
      note_loss(surveyed_.back().extent.end, listed.extent.end);
    }
  }
  for (const Position first : segment_files_from(folder_, closed.until)) {
    // Rows that were never applied may have named the assets of those that follow.
    if (first < end_ || first > std::max(end_, known_end)) {
      throw Error(
          fmt::format("{} does not follow the journal before it, which ends at row {}; restore that from "
                      "a backup, or remove this file and those after it",
                      (folder_ / file_name(FileKind::journal, first)).string(), end_));
    }
    note_loss(end_, first);
    add_surveyed(survey_segment(folder_, first, warn));
    end_ = surveyed_.back().extent.end;
  }
  note_loss(end_, known_end);
  synced_end_ = end_ = std::max(end_, known_end);
}

void Journal::add_surveyed(const Segment& segment) {
  surveyed_.push_back(segment);
  if (segment.entries != 0) segments_.push_back(segment);
}

void Journal::repair() {
  for (const Segment& segment : std::exchange(surveyed_, {})) {
    const Path path = folder_ / segment.name();
    if (segment.entries == 0) {
      std::filesystem::remove(path);
    } else {
      std::filesystem::resize_file(path, segment.bytes);
      sync_path(path);
    }
  }
}

void Journal::append(std::span<const LogBlock* const> blocks) {
  entry_.bytes.clear();
  const Extent extent = add_rows_entry(blocks, entry_);
  is_failing_ = true;
  guarding_trust([&] {
    std::unique_ptr<FrameWriter> fresh;
    if (!open_) {
      fresh = std::make_unique<FrameWriter>(folder_ / file_name(FileKind::journal, extent.first),
                                            FileKind::journal);
      fresh->publish();
    }
    const std::scoped_lock lock(mutex_);
    (fresh ? fresh : open_)->append(entry_.bytes);
    if (fresh) {
      open_ = std::move(fresh);
      segments_.push_back({{extent.first}});
    }
    Segment& segment = segments_.back();
    segment.extent.extend(extent);
    ++segment.entries;
    segment.bytes = open_->size();
    end_ = extent.end;
  });
  is_failing_ = false;
}

void Journal::sync() {
  const std::scoped_lock one_at_a_time(sync_mutex_);
  guarding_trust([&] {
    std::unique_lock lock(mutex_);
    if (synced_end_ == end_) return;
    const Position end = end_;
    const std::uint64_t bytes = open_->size();
    lock.unlock();
    open_->sync();
    lock.lock();
    synced_end_ = end;
    open_->append(synced_entry(bytes));
    segments_.back().bytes = open_->size();
  });
}

void Journal::guarding_trust(absl::FunctionRef<void()> work) {
  std::unique_lock lock(mutex_);
  if (!sync_failure_.empty()) throw SyncFailed(sync_failure_);
  lock.unlock();
  try {
    work();
  } catch (const SyncFailed& failure) {
    lock.lock();
    sync_failure_ = std::string(failure.what()) + "; check the disk and restart the engine";
    throw;
  }
}

void Journal::close_segment() {
  sync();
  const std::scoped_lock lock(sync_mutex_, mutex_);
  if (open_) open_->sync();  // for its last `synced` entry
  open_ = nullptr;
}

void Journal::replace(const Segment& segment) {
  const std::scoped_lock lock(mutex_);
  *place_of(segments_, segment) = segment;
}

void Journal::forget(const Segment& segment) {
  const std::scoped_lock lock(mutex_);
  segments_.erase(place_of(segments_, segment));
}

Position Journal::end() const {
  const std::scoped_lock lock(mutex_);
  return end_;
}

Position Journal::synced_end() const {
  const std::scoped_lock lock(mutex_);
  return synced_end_;
}

std::vector<Segment> Journal::segments(Position ending_after) const {
  const std::scoped_lock lock(mutex_);
  return {std::ranges::partition_point(segments_,
                                       [&](const Segment& one) { return one.extent.end <= ending_after; }),
          segments_.end()};
}

ClosedSegments Journal::closed_segments(Position until) const {
  const std::scoped_lock lock(mutex_);
  ClosedSegments closed{.until = until};
  for (const Segment& segment : segments_) {
    if (segment.extent.end > until || (open_ && &segment == &segments_.back())) {
      closed.until = std::min(until, segment.extent.first);
      break;
    }
    closed.list.push_back(segment);
  }
  return closed;
}

}  // namespace tapeline::store
