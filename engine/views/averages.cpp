#include "engine/views/averages.hpp"

namespace tapeline::views {

void Averages::add_asset() {
  for (const AverageSettings& view : views_) windows_.emplace_back(view.last);
}

void Averages::apply(const Block& block, Rows rows, Sink& sink) {
  const std::span<const AverageSettings> views = views_;
  if (views.empty()) return;
  LastValues* const windows = windows_.data();
  const bool report = sink.wants_every_average();
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    const Entry entry = block.entry[row];
    if ((entry != Entry::trade && entry != Entry::bar) || is_absent(block.price[row])) continue;
    const double volume = block.volume_at(row);
    for (std::uint32_t view = 0; view < views.size(); ++view) {
      const LastValues::Point point{
          block.time_ns[row], views[view].field == AverageSettings::Field::price ? block.price[row] : volume,
          views[view].weighted ? volume : 1};
      LastValues& window = windows[block.asset[row] * views.size() + view];
      const std::uint64_t version = window.version();
      if (entry == Entry::trade) [[likely]] {
        window.add(point);
      } else {
        window.add_or_replace(point);
      }
      if (report && window.version() != version) sink.on_average(*current(block.asset[row], view));
    }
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
