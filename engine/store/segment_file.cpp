#include "engine/store/segment_file.hpp"

#include <deque>

#include <fmt/core.h>

#include "engine/store/columns/block_columns.hpp"

namespace tapeline::store {
namespace {

constexpr std::string_view rows_tag = "R";
constexpr std::string_view synced_tag = "SYNCED";

struct Heading {
  Extent extent;
  std::uint32_t body_bytes = 0;

  static auto fields(auto& self) { return std::tie(self.extent, self.body_bytes); }
};

std::string tagged_frame(std::string_view tag, const auto& value) {
  ArchiveWriter out;
  add_frame(out, [&](ArchiveWriter& payload) {
    payload.bytes += tag;
    payload.put(value);
  });
  return std::move(out.bytes);
}

// Nothing for a `synced` entry.
std::optional<Heading> read_heading(FrameReader& file, Position reached) {
  return file.read([&](std::string_view payload) -> std::optional<Heading> {
    if (payload.starts_with(synced_tag)) return std::nullopt;
    require(payload.starts_with(rows_tag), "the entry is of no known kind");
    const auto heading = from_bytes<Heading>(payload.substr(rows_tag.size()));
    require(heading.extent.first == reached && heading.extent.end >= reached, "the entry is out of order");
    return heading;
  });
}

void add_to_extent(const LogBlock& entry, Extent& extent) {
  const views::Block& block = entry.block;
  TimeRange trades;
  for (std::uint32_t row = 0; row < entry.row_count; ++row) {
    if (block.entry[row] == views::Entry::trade) [[likely]] {
      trades.add(block.time_ns[row]);
    } else if (block.entry[row] == views::Entry::bar) {
      extent.bars.add(block.time_ns[row]);
      extent.assets_of_bars.add(block.asset[row]);
    }
  }
  extent.trades.add(trades);
}

Extent extent_of(std::span<const LogBlock* const> blocks) {
  Extent extent{blocks.front()->first, blocks.back()->end()};
  for (const LogBlock* block : blocks) add_to_extent(*block, extent);
  return extent;
}

void add_entry(const Extent& extent, std::span<const LogBlock* const> blocks, ArchiveWriter& out,
               Packing packing) {
  const std::size_t start = out.bytes.size();
  add_frame(out, [&](ArchiveWriter& body) { encode_blocks(blocks, body, packing); });
  const Heading heading{extent, static_cast<std::uint32_t>(out.bytes.size() - start)};
  out.bytes.insert(start, tagged_frame(rows_tag, heading));
}

// Whether an entry further on says that this place had reached the disk.
bool was_synced(FrameReader& file, std::uint64_t place) {
  const std::string rest(file.bytes_at(place, file.size() - place));
  for (std::size_t found = frame_header_bytes; (found = rest.find(synced_tag, found)) != std::string::npos;
       ++found) {
    file.seek(place + found - frame_header_bytes);
    try {
      const auto synced_bytes = [](std::string_view payload) {
        require(payload.starts_with(synced_tag), "it is another entry");
        return from_bytes<std::uint64_t>(payload.substr(synced_tag.size()));
      };
      if (file.read(synced_bytes) > place) return true;
    } catch (const Damaged&) {
      continue;  // the word was there by chance, or this entry is torn too
    }
  }
  return false;
}

// Packs rows into full blocks, and those into full entries.
class Repacker {
 public:
  Repacker(const Path& path, Position first) : file_(path, FileKind::journal), segment_{{first, first}} {}

  void add(const LogBlock& from, std::uint32_t row, const Stamp* stamp) {
    if (!writer_ || !writer_->has_room()) start_block();
    LogBlock& to = blocks_[used_ - 1];
    if (stamp != nullptr) to.add_stamp(to.row_count, *stamp);
    writer_->add_copy(from.block, row);
    ++to.row_count;
  }

  Segment finish(Position end) {
    if (used_ == 0) start_block();
    write_entry(end);
    file_.publish();
    segment_.bytes = file_.size();
    return segment_;
  }

 private:
  void start_block() {
    const Position first = used_ == 0 ? segment_.extent.end : blocks_[used_ - 1].end();
    if (used_ == max_frame_blocks) write_entry(first);
    LogBlock& block = used_ < blocks_.size() ? blocks_[used_] : blocks_.emplace_back();
    ++used_;
    block.start(first);
    writer_.emplace(block.block);
  }

  void write_entry(Position end) {
    std::vector<const LogBlock*> blocks;
    for (std::size_t index = 0; index < used_; ++index) blocks.push_back(&blocks_[index]);
    Extent extent = extent_of(blocks);
    extent.end = end;
    ArchiveWriter out;
    add_entry(extent, blocks, out, Packing::tight);
    file_.append(out.bytes);
    segment_.extent.extend(extent);
    ++segment_.entries;
    used_ = 0;
  }

  FrameWriter file_;
  Segment segment_;
  std::deque<LogBlock> blocks_;
  std::size_t used_ = 0;
  std::optional<views::BlockWriter> writer_;
};

}  // namespace

void Extent::extend(const Extent& next) {
  end = next.end;
  trades.add(next.trades);
  bars.add(next.bars);
  assets_of_bars.add(next.assets_of_bars);
}

Extent add_rows_entry(std::span<const LogBlock* const> blocks, ArchiveWriter& out) {
  const Extent extent = extent_of(blocks);
  // Only a flood fills an entry, and then it is the encoding that limits the rate.
  add_entry(extent, blocks, out, blocks.size() == max_frame_blocks ? Packing::quick : Packing::tight);
  return extent;
}

std::string synced_entry(std::uint64_t bytes_on_disk) { return tagged_frame(synced_tag, bytes_on_disk); }

Segment survey_segment(const Path& folder, Position first, const Warn& warn) {
  Segment segment{{first, first}};
  const Path path = folder / segment.name();
  if (std::filesystem::file_size(path) < file_header_bytes) return segment;
  FrameReader file(path, FileKind::journal);
  try {
    for (segment.bytes = file.offset(); !file.at_end(); segment.bytes = file.offset()) {
      if (const auto heading = read_heading(file, segment.extent.end)) {
        file.read([](std::string_view /*checked*/) {});
        segment.extent.extend(heading->extent);
        ++segment.entries;
      }
    }
  } catch (const Damaged& damage) {
    if (was_synced(file, segment.bytes)) {
      throw Error(
          fmt::format("{}; restore it from a backup, or give up the rest of it with: truncate -s {} {}",
                      damage.what(), segment.bytes, path.string()));
    }
    warn(fmt::format("{} has a torn tail at offset {}; its last {} bytes are left out", path.string(),
                     segment.bytes, file.size() - segment.bytes));
  }
  return segment;
}

Segment rewrite_segment(const Path& folder, const Segment& segment,
                        absl::FunctionRef<bool(const views::Block&, std::uint32_t)> keep) {
  Repacker repacker(folder / segment.name(), segment.extent.first);
  JournalReader(folder, {segment}, [](const Extent&) { return true; }).read_all([&](const LogBlock& entry) {
    for (std::uint32_t row = 0; row < entry.row_count; ++row) {
      if (keep(entry.block, row)) repacker.add(entry, row, entry.stamp_of(row));
    }
  });
  return repacker.finish(segment.extent.end);
}

JournalReader::JournalReader(Path folder, std::vector<Segment> segments, Filter is_wanted)
    : folder_(std::move(folder)), segments_(std::move(segments)), is_wanted_(std::move(is_wanted)) {}

bool JournalReader::read_some(Visit visit) {
  while (true) {
    if (reached_ >= file_end_) {
      if (next_segment_ == segments_.size()) return false;
      const Segment& segment = segments_[next_segment_++];
      if (!is_wanted_(segment.extent)) continue;
      file_.emplace(folder_ / segment.name(), FileKind::journal);
      reached_ = segment.extent.first;
      file_end_ = segment.extent.end;
    } else if (const auto heading = read_heading(*file_, reached_)) {
      reached_ = heading->extent.end;
      if (is_wanted_(heading->extent)) {
        file_->read([&](std::string_view body) { decode_blocks(body, heading->extent.first, visit); });
        return true;
      }
      file_->seek(file_->offset() + heading->body_bytes);
    }
  }
}

}  // namespace tapeline::store
