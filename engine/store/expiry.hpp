// Removes records and results that are older than `retain` allows.
#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>

#include "engine/store/retention.hpp"
#include "engine/store/shard_store.hpp"

namespace tapeline::store {

class Expiry {
 public:
  Expiry(const Retention& retention, std::int64_t now_ns);

  // Whether something has outstayed its age by a sixteenth. The slack spares a file from being rewritten
  // again and again.
  bool is_due(const ShardStore& store) const;
  // Whether that is in a part of the journal that recovery may still need.
  bool needs_snapshot(const ShardStore& store) const;

  void apply(ShardStore& store) const;

 private:
  struct Cut {
    Cut(std::optional<std::int64_t> age_ns, std::int64_t now_ns);

    bool is_due(TimeRange times) const { return !times.empty() && times.least < due_ns; }
    bool takes_all(TimeRange times) const { return times.empty() || times.most < time_ns; }

    std::int64_t time_ns = INT64_MIN;  // what is earlier may go
    std::int64_t due_ns = INT64_MIN;
  };

  bool is_due(const Segment& segment) const {
    return trades_.is_due(segment.extent.trades) || bars_.is_due(segment.extent.bars);
  }
  bool keeps(const views::Block& block, std::uint32_t row) const;
  void thin_journal(ShardStore& store) const;
  template <class Row>
  static void thin_table(const ShardStore& store, Inventory& inventory, Cut cut);

  Cut trades_;
  Cut bars_;
  Cut alerts_;
  Cut candles_;
};

// A quiet market leaves small entries, which compress badly. This packs the segments that have them.
void compact_journal(ShardStore& store, const std::stop_token& stop = {});

}  // namespace tapeline::store
