// On disk: a section for each view, holding its days, oldest first. A day is its start in seconds and its
// list of counts, as DayCounts has it in memory.
#include <algorithm>

#include "engine/views/carry_over.hpp"
#include "engine/views/image_coding.hpp"
#include "engine/views/outliers.hpp"

namespace tapeline::views {

void QuantileWindow::freeze(Image& image) const {
  image.days = days_;
  histogram_.copy_fresh(image.fresh);
}

void QuantileWindow::Image::clear() {
  days.reset();
  fresh.clear();
}

std::size_t QuantileWindow::Image::likely_size() const {
  if (!days) return 0;
  std::size_t size = 0;
  for (const Day& day : *days) size += day.counts.bytes().size();
  return size;
}

void QuantileWindow::Image::write(ArchiveWriter& out) const {
  if (!days) return;
  DayCounts today;
  const auto add_page = [&](Bucket first, const CountPage& counts) { today.add_page(first, counts); };
  days->back().counts.for_each([&](Bucket bucket, std::uint64_t count) { today.add(bucket, count); },
                               add_page);
  fresh.for_each(add_page);

  Steps starts;
  for (const Day& day : *days) {
    starts.put(out, day.start_ns / second_ns);
    out.put((&day == &days->back() ? today : day.counts).bytes());
  }
}

void QuantileWindow::load(ArchiveReader in) {
  if (samples_ != 0 || in.rest().empty()) return;
  QuantileWindow loaded(*rule_, histogram_.pool());  // so that bad bytes leave this one as it is
  loaded.read_days(in);
  loaded.set_today(loaded.days_->back().start_ns);
  loaded.place_cursor();
  *this = std::move(loaded);
}

void QuantileWindow::read_days(ArchiveReader& in) {
  std::vector<Day>& days = own_days();
  for (Steps starts; !in.rest().empty();) {
    const std::int64_t start_ns = checked_boundary_ns(starts.take(in));
    require(start_ns > (days.empty() ? earliest_time_ns - 2 * day_ns : days.back().start_ns) &&
                start_ns <= latest_saved_ns,
            "a day is out of order");
    const auto list = in.take<std::string_view>();
    require(!list.empty(), "a day is empty");
    Day& day = days.emplace_back(Day{start_ns, {}});
    samples_ += day.counts.read(list, most_saved_count - samples_);
    if (!in.rest().empty()) {
      day.counts.for_each(
          [&](Bucket bucket, std::uint64_t count) {
            histogram_.add_settled(bucket, static_cast<std::int64_t>(count));
          },
          [&](Bucket first, const CountPage& counts) {
            histogram_.add_settled(first, counts, Histogram::Sign::plus);
          });
    } else {
      // Today's go back to being fresh, or its list would grow with every restart.
      std::exchange(day.counts, {}).for_each([&](Bucket bucket, std::uint64_t count) {
        if (const std::uint64_t over = histogram_.add_fresh(bucket, count)) settle(day, bucket, over);
      });
    }
  }
  day_count_ = static_cast<std::uint32_t>(days.size());
}

void Outliers::freeze(std::uint32_t asset, Image& image) const {
  image.windows.resize(views_.size());
  for (std::uint32_t view = 0; view < view_count(); ++view)
    window_at(asset, view).freeze(image.windows[view]);
}

void Outliers::Image::clear() {
  for (QuantileWindow::Image& window : windows) window.clear();
}

std::size_t Outliers::Image::likely_size() const {
  std::size_t size = 0;
  for (const QuantileWindow::Image& window : windows) size += window.likely_size();
  return size;
}

void Outliers::Image::write(ArchiveWriter& out) const {
  if (std::ranges::all_of(windows, [](const auto& window) { return !window.days; })) return;
  for (const QuantileWindow::Image& window : windows)
    put_section(out, window.likely_size(), [&] { window.write(out); });
}

void Outliers::load(std::uint32_t asset, ArchiveReader in, std::span<const OutlierSettings> saved_under) {
  if (views_.empty()) return;
  const std::vector<ArchiveReader> saved = take_sections(in, saved_under.size());
  for (std::uint32_t view = 0; view < view_count(); ++view) {
    QuantileWindow& window = windows_of(asset)[view];
    if (const auto match = find_window(saved_under, views_[view].name, window.rule(), catalog_->asset(asset)))
      window.load(saved[*match]);
  }
}

}  // namespace tapeline::views
