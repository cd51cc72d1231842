// The outlier views: each trade against its asset's rolling quantile.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "engine/views/block.hpp"
#include "engine/views/catalog.hpp"
#include "engine/views/quantile_window.hpp"
#include "engine/views/sink.hpp"

namespace tapeline::views {

// Where an asset's threshold stands.
struct Level {
  std::string_view view;
  Quantile quantile;
  double threshold;
  std::uint64_t samples;
  std::uint32_t days;
};

class Outliers {
 public:
  Outliers(std::span<const OutlierSettings> settings, const Catalog& catalog);

  void add_asset(std::string_view name);
  void apply(const Block& block, Rows rows, Sink& sink);

  std::uint32_t view_count() const { return static_cast<std::uint32_t>(views_.size()); }

  // At the view's own quantile, unless another is given. Nothing for an empty window.
  std::optional<Level> level(std::uint32_t asset, std::uint32_t view, std::optional<Quantile> quantile) const;

  struct Image {
    void write(ArchiveWriter& out) const;
    std::size_t likely_size() const;
    void clear();

    std::vector<QuantileWindow::Image> windows;  // by view
  };

  void freeze(std::uint32_t asset, Image& image) const;
  void load(std::uint32_t asset, ArchiveReader in, std::span<const OutlierSettings> saved_under);

 private:
  struct View {
    Name name;
    WindowRule rule;
    std::map<std::string, WindowRule, std::less<>> rule_by_asset;
  };

  struct Increment {
    std::uint16_t* counter;
    QuantileWindow* window;
    Bucket bucket;
  };

  using Field = OutlierRule::Field;

  std::span<QuantileWindow> windows_of(std::uint32_t asset) {
    return {windows_.data() + asset * views_.size(), views_.size()};
  }
  const QuantileWindow& window_at(std::uint32_t asset, std::uint32_t view) const {
    return windows_[asset * views_.size() + view];
  }
  Block::Column<Bucket>& buckets_of(Field field) { return buckets_[static_cast<std::size_t>(field)]; }

  void apply_lone_row(const Block& block, std::uint32_t row, Sink& sink);
  void apply_batch(const Block& block, Rows rows, Sink& sink);
  void prefetch_windows(const Block& block, Rows rows);
  template <class Count>
  void apply_in_order(const Block& block, Rows rows, Count per_asset, Sink& sink);
  void judge(const Block& block, std::uint32_t row, QuantileWindow& window, Bucket bucket, Sink& sink);
  void raise_alert(const Block& block, std::uint32_t row, const QuantileWindow& window, Sink& sink);

  const Catalog* catalog_;
  std::vector<View> views_;
  bool uses_notional_ = false;
  PagePool pages_;
  std::vector<QuantileWindow> windows_;  // by asset, then view
  std::array<Block::Column<Bucket>, 2> buckets_{};
  std::vector<Increment> increments_;
  std::uint64_t alert_count_ = 0;
};

}  // namespace tapeline::views
