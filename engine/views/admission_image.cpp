// On disk: the end of the bars, the first trade's time, and for each feed in rising order its number and
// its ids, oldest first.
#include <algorithm>
#include <span>

#include "engine/views/admission.hpp"
#include "engine/views/image_coding.hpp"

namespace tapeline::views {

void Admission::freeze(std::uint32_t asset, Image& image) const {
  image.range = ranges_[asset];
  for (const FeedIds& known : ids_[asset]) {
    const std::size_t first = image.ids.size();
    known.ids.append_to(image.ids);
    image.feeds.push_back({known.feed, first, image.ids.size() - first});
  }
}

void Admission::Image::clear() {
  range = {};
  feeds.clear();
  ids.clear();
}

void Admission::Image::write(ArchiveWriter& out) const {
  // Each from its value for "none", which then takes one byte.
  Steps(Range{}.bars_end_ns).put(out, range.bars_end_ns);
  Steps(Range{}.first_trade_ns).put(out, range.first_trade_ns);
  std::vector<Feed> rising = feeds;
  std::ranges::sort(rising, {}, &Feed::number);
  for (const Feed& feed : rising) {
    out.put(feed.number, feed.count);
    Steps steps;
    for (const std::uint64_t id : std::span(ids).subspan(feed.first, feed.count))
      steps.put(out, static_cast<std::int64_t>(id));
  }
}

void Admission::load(std::uint32_t asset, ArchiveReader in) {
  narrow(ranges_[asset], {Steps(Range{}.bars_end_ns).take(in), Steps(Range{}.first_trade_ns).take(in)});

  const bool has_ids = !ids_[asset].empty();
  for (std::uint32_t lowest_feed = 0; !in.rest().empty();) {
    const auto feed = in.take<std::uint32_t>();
    const auto count = in.take<std::size_t>();
    require(feed >= lowest_feed && feed < max_feeds, "a feed's number is out of range");
    require(count <= RecentIds::capacity, "a feed has too many trade ids");
    lowest_feed = feed + 1;
    RecentIds ids;
    Steps steps;
    for (std::size_t index = 0; index < count; ++index)
      require(ids.insert(static_cast<std::uint64_t>(steps.take(in))), "a trade id is there twice");
    if (!has_ids) add_ids(asset, feed) = std::move(ids);
  }
}

}  // namespace tapeline::views
