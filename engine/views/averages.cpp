#include "engine/views/averages.hpp"

#include "engine/views/row_loops.hpp"

namespace tapeline::views {

void Averages::add_asset() {
  for (const AverageSettings& view : views_) windows_.emplace_back(view.last);
}

void Averages::apply(const Block& block, Rows rows, Sink& sink) {
  if (!sink.wants_every_average()) {
    for (std::uint32_t view = 0; view < view_count(); ++view) apply_view(view, block, rows);
    return;
  }
  // Row by row, so that the order of the results does not depend on the batching.
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    for (std::uint32_t view = 0; view < view_count() && block.has_price(row); ++view) {
      const LastValues& window = windows_[block.asset[row] * views_.size() + view];
      const std::uint64_t version = window.version();
      apply_view(view, block, {row, row + 1});
      if (window.version() != version) sink.on_average(*current(block.asset[row], view));
    }
  }
}

void Averages::apply_view(std::uint32_t view, const Block& block, Rows rows) {
  LastValues* const windows = windows_.data() + (windows_.empty() ? 0 : view);
  const std::size_t stride = views_.size();
  if (worth_prefetching(rows, windows_.size())) {
    for_each_priced_asset(block, rows, [&](std::uint32_t asset) { prefetch(&windows[asset * stride]); });
    for_each_priced_asset(block, rows, [&](std::uint32_t asset) { windows[asset * stride].prefetch_next(); });
  }
  const auto add_rows = [&](auto value_at, auto weight_at) {
    for_each_row(
        block, rows,
        [=, &block](std::size_t row) {
          windows[block.asset[row] * stride].add(block.time_ns[row], value_at(row), weight_at(row));
        },
        [&](std::uint32_t row) {
          if (block.entry[row] == Entry::bar)
            windows[block.asset[row] * stride].add_or_replace(
                {block.time_ns[row], value_at(row), weight_at(row)});
        });
  };
  const auto price = [&](std::size_t row) { return block.price[row] + 0.0; };  // which turns -0 into 0
  const auto volume = [&](std::size_t row) { return block.volume_at(row); };
  const auto one = [](std::size_t) { return 1.0; };
  if (views_[view].field == AverageSettings::Field::price) {
    views_[view].weighted ? add_rows(price, volume) : add_rows(price, one);
  } else {
    views_[view].weighted ? add_rows(volume, volume) : add_rows(volume, one);
  }
}

const Average* Averages::current(std::uint32_t asset, std::uint32_t view) {
  LastValues& window = windows_[asset * views_.size() + view];
  if (window.count() == 0) return nullptr;
  average_.time_ns = window.newest_ns();
  average_.asset = catalog_->asset(asset);
  average_.view = views_[view].name;
  average_.value = window.mean();
  average_.count = window.count();
  average_.version = window.version();
  return &average_;
}

}  // namespace tapeline::views
