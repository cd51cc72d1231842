#include "engine/runtime/log_segment.hpp"

#include <climits>

#include <fmt/core.h>

#include "engine/store/directory.hpp"
#include "ipc/layout.hpp"

namespace tapeline::runtime {
namespace {

struct alignas(apart_bytes) LogHeader {
  ipc::Signature signature;
  std::array<char, PATH_MAX> directory;
};
using LogLayout = ipc::Layout<LogHeader, LogRing>;

std::string prefix_of(const std::string& engine) { return ipc::engine_segment_name(engine) + ".log."; }

const LogHeader* header_of(const ipc::Segment& segment) {
  const LogHeader& header = LogLayout::header(segment.data());
  return segment.size() >= sizeof header && header.signature.is_signed() ? &header : nullptr;
}

bool is_needed_by(const std::string& directory, const std::string& name) {
  const auto description = directory.empty() ? std::nullopt : store::read_description(directory);
  return description && description->log == name;
}

}  // namespace

LogSegment LogSegment::create(const std::string& engine, std::uint64_t run, const store::Path& directory,
                              std::uint32_t shard_count) {
  std::string name = prefix_of(engine) + std::to_string(run);
  auto segment = ipc::Segment::create(name, LogLayout::bytes(shard_count), {});
  if (!segment) throw Error(ipc::shared_path(name) + " is in use by another engine");
  segment->hold();
  LogHeader& header = LogLayout::header(segment->data());
  directory.native().copy(header.directory.data(), header.directory.size() - 1);
  header.signature.sign();
  return {std::move(name), std::move(*segment)};
}

std::optional<LogSegment> LogSegment::open_left(const std::string& name, const store::Path& directory,
                                                std::uint32_t shard_count) {
  auto segment = ipc::Segment::open(name, ipc::Segment::Mode::read_write);
  if (!segment || !segment->is_own() || segment->is_held_by_another() || header_of(*segment) == nullptr)
    return std::nullopt;
  if (header_of(*segment)->signature.version != ipc::layout_version) {
    throw Error(
        fmt::format("{} was left by another release of tapeline; start and stop that one, or remove "
                    "the file and lose the last records",
                    ipc::shared_path(name)));
  }
  if (segment->size() != LogLayout::bytes(shard_count)) return std::nullopt;
  const std::string owner(header_of(*segment)->directory.data());
  if (is_needed_by(owner, name) && !std::filesystem::equivalent(owner, directory)) return std::nullopt;
  return LogSegment(name, std::move(*segment));
}

void LogSegment::remove_orphans(const std::string& engine, const store::Warn& warn) {
  for (const std::string& name : ipc::segments_named(prefix_of(engine))) {
    try {
      auto segment = ipc::Segment::open(name, ipc::Segment::Mode::read_only);
      if (segment && segment->is_held_by_another()) continue;
      const LogHeader* header = segment ? header_of(*segment) : nullptr;
      const std::string directory(header != nullptr ? header->directory.data() : "");
      if (is_needed_by(directory, name)) {
        warn(fmt::format("{} holds the last records of {}, until an engine is started on that",
                         ipc::shared_path(name), directory));
      } else {
        std::filesystem::remove(ipc::shared_path(name));
      }
    } catch (const std::exception& error) {
      warn(fmt::format("leaving {}: {}", ipc::shared_path(name), error.what()));
    }
  }
}

LogRing& LogSegment::ring(std::uint32_t shard) const {
  return LogLayout::parts(segment_.data(), shard + 1)[shard];
}

LogSegment::Left LogSegment::left_by(std::uint32_t shard) const {
  std::vector<LogSlot*> slots;
  for (LogSlot& slot : ring(shard)) {
    // An empty block still says how far the journal had come.
    if (slot.committed_rows() != 0 || slot.entry.first != 0) slots.push_back(&slot);
  }
  std::ranges::sort(slots, {}, [](const LogSlot* slot) { return slot->entry.first; });
  Left left;
  for (LogSlot* slot : slots) {
    slot->entry.row_count = slot->committed_rows();
    left.blocks.push_back(&slot->entry);
    if (slot->committed_rows() != 0) left.last_read = slot->committed_place();
  }
  return left;
}

}  // namespace tapeline::runtime
