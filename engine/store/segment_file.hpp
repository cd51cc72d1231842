// One file of a journal. It holds two kinds of entry:
//
//   rows     a frame with an Extent and the size of the next frame; then that frame, of columns
//   synced   a frame with "SYNCED" and how much of the file was on disk by then
//
// The second tells damage, which is reported, from a tail that was torn by a crash, which is cut off.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <absl/functional/function_ref.h>

#include "engine/store/frame_file.hpp"
#include "engine/store/log_block.hpp"
#include "engine/store/range.hpp"

namespace tapeline::store {

// What is in the positions [first, end).
struct Extent {
  Position first = 0;
  Position end = 0;
  TimeRange trades;
  TimeRange bars;
  Range<std::uint32_t> assets_of_bars;

  void extend(const Extent& next);

  static auto fields(auto& self) {
    return std::tie(self.first, self.end, self.trades, self.bars, self.assets_of_bars);
  }
};

struct Segment {
  Extent extent;
  std::uint64_t entries = 0;  // of rows
  std::uint64_t bytes = 0;

  std::string name() const { return file_name(FileKind::journal, extent.first); }

  static auto fields(auto& self) { return std::tie(self.extent, self.entries, self.bytes); }
};

// The blocks follow one another, and are at most max_frame_blocks. Returns what the entry holds.
Extent add_rows_entry(std::span<const LogBlock* const> blocks, ArchiveWriter& out);
std::string synced_entry(std::uint64_t bytes_on_disk);

// Reads a whole file, up to any torn tail, which it reports. Throws Damaged.
Segment survey_segment(const Path& folder, Position first, const Warn& warn);

// Writes the file again in large entries, with only the rows to keep. If any goes, the positions of those
// that follow it in the file are no longer exact.
Segment rewrite_segment(const Path& folder, const Segment& segment,
                        absl::FunctionRef<bool(const views::Block&, std::uint32_t row)> keep);

// Reads the rows of some segments in order. Throws Damaged.
class JournalReader {
 public:
  using Filter = std::function<bool(const Extent&)>;
  using Visit = absl::FunctionRef<void(LogBlock&)>;

  // It passes over the files and entries that are not wanted.
  JournalReader(Path folder, std::vector<Segment> segments, Filter is_wanted);

  // Visits the blocks of one entry. Returns false at the end.
  bool read_some(Visit visit);
  void read_all(Visit visit) {
    while (read_some(visit)) continue;
  }

 private:
  Path folder_;
  std::vector<Segment> segments_;
  Filter is_wanted_;
  std::size_t next_segment_ = 0;
  std::optional<FrameReader> file_;
  Position file_end_ = 0;
  Position reached_ = 0;
};

}  // namespace tapeline::store
