#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include "feeders/files/asset_names.hpp"
#include "feeders/files/survey.hpp"

namespace tapeline::feeders {
namespace {

// The gaps between one asset's first bars.
class Gaps {
 public:
  bool is_full() const { return rows_ >= enough_rows; }

  void add(std::int64_t time_ns) {
    if (is_full()) return;
    // Unsigned, since the centuries that check() allows are more than an int64 of ns apart.
    const std::uint64_t gap_ns =
        static_cast<std::uint64_t>(std::max(time_ns, last_ns_)) - std::min(time_ns, last_ns_);
    last_ns_ = time_ns;
    if (rows_++ == 0 || gap_ns == 0) return;
    divisor_ns_ = std::gcd(divisor_ns_, gap_ns);
    // Summer time makes days of 23 and 25 hours, and daily bars are still daily.
    whole_days_ = whole_days_ && gap_ns >= day_ns - hour_ns && (gap_ns + hour_ns) % day_ns <= 2 * hour_ns;
  }

  std::optional<std::int64_t> bar_length_ns() const {
    if (divisor_ns_ == 0) return std::nullopt;
    return whole_days_ || divisor_ns_ > day_ns ? day_ns : static_cast<std::int64_t>(divisor_ns_);
  }

 private:
  static constexpr std::uint32_t enough_rows = 1'000;

  std::int64_t last_ns_ = 0;
  std::uint64_t divisor_ns_ = 0;
  std::uint32_t rows_ = 0;
  bool whole_days_ = true;
};

class BarLengths {
 public:
  void add(const ParsedChunk& parsed, const Layout& layout) {
    ChunkNumbering numbering;
    numbering.cover(parsed.assets, layout);
    for (const Bar& bar : parsed.bars) {
      const std::uint32_t index = numbering.index_of(bar.asset, names_);
      if (index == gaps_.size()) gaps_.emplace_back();
      gaps_[index].add(bar.time_ns);
    }
  }

  // With an asset column, a new asset may start anywhere.
  bool is_settled(const Layout& layout) const {
    return !layout.supplies[Field::asset] && !gaps_.empty() && gaps_.front().is_full();
  }

  void conclude(Layout& layout) const {
    for (std::uint32_t index = 0; index < gaps_.size(); ++index) {
      if (const auto length_ns = gaps_[index].bar_length_ns()) {
        layout.bar_lengths_ns.emplace(std::string(names_.name(index)), *length_ns);
      }
    }
  }

 private:
  AssetNames names_;
  std::vector<Gaps> gaps_;
};

struct Direction {
  std::optional<std::int64_t> first_ns;
  std::int64_t last_ns = 0;
  bool has_risen = false;

  void add(const ParsedChunk& parsed) {
    for (std::size_t index = 0; index < parsed.size() && !has_risen; ++index) {
      const std::int64_t time_ns = parsed.time_ns(index);
      has_risen = first_ns && time_ns > last_ns;
      first_ns = first_ns.value_or(time_ns);
      last_ns = time_ns;
    }
  }
};

}  // namespace

void survey_order(std::unique_ptr<ChunkSource> chunks, ChunkPipeline& pipeline, Layout& layout) {
  const bool measures_bars = layout.holds_bars && !layout.settings->options.bar_length_ns;
  Direction direction;
  BarLengths lengths;
  for (ChunkPipeline::Lane lane(pipeline, std::move(chunks), layout);
       const ParsedChunk* parsed = lane.next();) {
    direction.add(*parsed);
    if (measures_bars) lengths.add(*parsed, layout);
    if (direction.has_risen && (!measures_bars || lengths.is_settled(layout))) break;
  }

  lengths.conclude(layout);
  if (!direction.first_ns) return;
  layout.newest_first = !direction.has_risen && direction.last_ns < *direction.first_ns;
  layout.first_time_ns = layout.newest_first ? direction.last_ns : *direction.first_ns;
}

}  // namespace tapeline::feeders
