// What the parts of an asset's image have in common on disk.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/views/settings.hpp"
#include "ipc/archive.hpp"
#include "ipc/record_checks.hpp"

namespace tapeline::views {

// Leaves room to add a candle's length and its grace, of ten years each.
inline constexpr std::int64_t latest_saved_ns = -earliest_time_ns;
// Leaves room to go on counting.
inline constexpr std::uint64_t most_saved_count = std::uint64_t{1} << 62;

// What write() puts out, after its length. With a good guess of that, it need not be moved afterwards.
template <class Write>
void put_section(ArchiveWriter& out, std::size_t likely_size, Write write) {
  const std::size_t place = out.bytes.size();
  out.put(likely_size);
  const std::size_t start = out.bytes.size();
  write();
  out.bytes.replace(place, start - place, to_bytes(out.bytes.size() - start));
}

inline ArchiveReader take_section(ArchiveReader& in) { return ArchiveReader(in.take<std::string_view>()); }

inline void require_end(const ArchiveReader& in) {
  require(in.rest().empty(), "a part of an asset's image goes on after its end");
}

// All that is left, which is one section for each view.
inline std::vector<ArchiveReader> take_sections(ArchiveReader in, std::size_t views) {
  std::vector<ArchiveReader> sections;
  sections.reserve(views);
  while (sections.size() < views) sections.push_back(take_section(in));
  require_end(in);
  return sections;
}

// Numbers that lie close together, each as the step from the one before. Steps wrap, so any numbers will do.
class Steps {
 public:
  explicit Steps(std::int64_t from = 0) : last_(static_cast<std::uint64_t>(from)) {}

  void put(ArchiveWriter& out, std::int64_t number) {
    out.put(static_cast<std::int64_t>(static_cast<std::uint64_t>(number) - last_));
    last_ = static_cast<std::uint64_t>(number);
  }

  std::int64_t take(ArchiveReader& in) {
    last_ += static_cast<std::uint64_t>(in.take<std::int64_t>());
    return static_cast<std::int64_t>(last_);
  }

 private:
  std::uint64_t last_;
};

inline std::int64_t checked_time(std::int64_t time_ns) {
  require(time_ns >= earliest_time_ns && time_ns <= latest_saved_ns, "a time is out of range");
  return time_ns;
}

// The start or end of a day or a candle, which is a whole second and may lie some way from any record.
inline std::int64_t checked_boundary_ns(std::int64_t second) {
  constexpr std::int64_t limit = (latest_saved_ns + longest_duration_ns) / second_ns;
  require(second >= -limit && second <= limit, "a time is out of range");
  return second * second_ns;
}

}  // namespace tapeline::views
