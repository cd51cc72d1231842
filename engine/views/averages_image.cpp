// On disk: a section for each view, holding the version, how many values were ever added, and those in the
// window, oldest first. A value is its time, itself and, in a weighted view, its weight.
#include <algorithm>
#include <cmath>

#include "engine/views/averages.hpp"
#include "engine/views/carry_over.hpp"
#include "engine/views/image_coding.hpp"

namespace tapeline::views {

void LastValues::freeze(Image& image) const {
  image.version = version_;
  image.added = added_;
  image.capacity = capacity_;
  image.open.assign(open_.begin(), open_.end());
  if (rest_) image.segments.assign(rest_->segments.begin(), rest_->segments.end());
}

void LastValues::Image::clear() {
  added = 0;
  segments.clear();
}

void LastValues::Image::write(ArchiveWriter& out, bool weighted) const {
  if (added == 0) return;
  out.put(version, added);
  const std::uint64_t open_segment = added % capacity / segment_size;
  std::vector<Point> points;
  points.reserve(std::min<std::uint64_t>(added, capacity));
  for (std::uint64_t index = added - std::min<std::uint64_t>(added, capacity); index < added; ++index) {
    const std::uint64_t slot = index % capacity;
    const std::uint64_t segment = slot / segment_size;
    points.push_back((segment == open_segment ? open : *segments[segment])[slot % segment_size]);
  }
  if (const bool some_wait = !std::ranges::is_sorted(points, {}, &Point::time_ns); some_wait)
    std::ranges::stable_sort(points, {}, &Point::time_ns);
  Steps times;
  for (const Point& point : points) {
    times.put(out, point.time_ns);
    out.put(point.value);
    if (weighted) out.put(point.weight);
  }
}

void LastValues::load(ArchiveReader in, bool weighted) {
  if (added_ != 0 || in.rest().empty()) return;
  const auto version = in.take<std::uint64_t>();
  const auto added = in.take<std::uint64_t>();
  require(added != 0 && added <= most_saved_count, "a count of values is out of range");

  std::vector<Point> points;
  Steps times;
  while (points.size() < std::min<std::uint64_t>(added, capacity_)) {
    const Point point{checked_time(times.take(in)), in.take<double>(), weighted ? in.take<double>() : 1};
    require(points.empty() || point.time_ns >= points.back().time_ns, "values are out of order");
    require(std::isfinite(point.value) && std::isfinite(point.weight), "a value is not finite");
    points.push_back(point);
  }
  require_end(in);

  // Each goes back into its slot, since that decides the order in which they are summed.
  newest_ns_ = points.back().time_ns;
  const auto slot = static_cast<std::uint32_t>(added % capacity_);
  std::rotate(points.begin(), points.end() - slot, points.end());
  for (const Point& point : points) push(point.time_ns, point.value, point.weight);
  move_to(slot);
  added_ = added;
  version_ = version;
}

void Averages::freeze(std::uint32_t asset, Image& image) const {
  image.windows.resize(views_.size());
  for (std::uint32_t view = 0; view < view_count(); ++view) {
    windows_[asset * views_.size() + view].freeze(image.windows[view].values);
    image.windows[view].weighted = views_[view].weighted;
  }
}

void Averages::Image::clear() {
  for (Window& window : windows) window.values.clear();
}

void Averages::Image::write(ArchiveWriter& out) const {
  if (std::ranges::all_of(windows, [](const Window& window) { return window.values.added == 0; })) return;
  for (const Window& window : windows)
    put_section(out, 0, [&] { window.values.write(out, window.weighted); });
}

void Averages::load(std::uint32_t asset, ArchiveReader in, std::span<const AverageSettings> saved_under) {
  if (views_.empty()) return;
  const std::vector<ArchiveReader> saved = take_sections(in, saved_under.size());
  for (std::uint32_t view = 0; view < view_count(); ++view) {
    if (const auto match = find_average(saved_under, views_[view]))
      windows_[asset * views_.size() + view].load(saved[*match], views_[view].weighted);
  }
}

}  // namespace tapeline::views
