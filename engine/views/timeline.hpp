// Items in order of time, which mostly come at the end and leave at the start.
//
// The newest few hundred are in a ring, and usually that is all. Older ones are sealed into segments, which
// copies share, so copying is quick however many there are.
//
// A place is given by before(item), which holds for the items before it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include <boost/circular_buffer.hpp>

#include "engine/views/search_from_end.hpp"
#include "ipc/cache.hpp"

namespace tapeline::views {

template <class Item>
class Timeline {
 public:
  using Segment = std::vector<Item>;

  struct Copy {
    template <class Visit>
    void for_each(Visit visit) const {
      for (const auto& segment : sealed) std::ranges::for_each(*segment, visit);
      std::ranges::for_each(recent, visit);
    }

    void clear() {
      sealed.clear();
      recent.clear();
    }

    std::vector<std::shared_ptr<const Segment>> sealed;
    Segment recent;
  };

  bool empty() const { return recent_.empty(); }
  std::size_t size() const { return recent_.size() + (sealed_ ? sealed_->items : 0); }
  // Whether another item would take more memory.
  bool full() const { return recent_.full(); }
  const Item& front() const { return sealed_ ? sealed_->segments.front()->front() : recent_.front(); }

  // The memory that the next item will take, and what is looked at to make room for it.
  void prefetch_end() const {
    if (empty()) return;
    const Item* const next = full() ? &recent_.front() : &recent_.back() + 1;
    for (std::size_t offset = 0; offset < 2 * sizeof(Item); offset += cache_line_bytes)
      prefetch_at(next, offset);
  }

  // Null at the end.
  template <class Before>
  const Item* find(Before before) const {
    if (is_sealed(before)) {
      const auto [segment, index] = sealed_place(before);
      return &(*sealed_->segments[segment])[index];
    }
    const auto item = recent_place(before);
    return item != recent_.end() ? &*item : nullptr;
  }

  // The item that find() gives, for changing it.
  template <class Before>
  Item& own(Before before) {
    if (!is_sealed(before)) return recent_[recent_place(before) - recent_.begin()];
    const auto [segment, index] = sealed_place(before);
    return own_segment(segment)[index];
  }

  // Goes on while visit(item) returns true.
  template <class Before, class Visit>
  void visit_from(Before before, Visit visit) const {
    if (is_sealed(before)) {
      for (auto [segment, index] = sealed_place(before); segment < sealed_->segments.size(); ++segment) {
        const Segment& items = *sealed_->segments[segment];
        if (!std::all_of(items.begin() + std::exchange(index, 0), items.end(), visit)) return;
      }
    }
    for (auto item = recent_place(before); item != recent_.end() && visit(*item);) ++item;
  }

  void push_back(const Item& item) {
    if (full()) make_room();
    recent_.push_back(item);
  }

  template <class Before>
  Item& insert(Before before, const Item& item) {
    if (full()) make_room();
    if (is_sealed(before)) return insert_sealed(before, item);
    const std::size_t index = recent_place(before) - recent_.begin();
    const auto place = recent_.begin() + static_cast<std::ptrdiff_t>(index);
    if (index == recent_.size()) {
      recent_.push_back(item);
    } else if (index < recent_.size() / 2) {
      recent_.rinsert(place, item);  // moves the items before it, which are fewer
    } else {
      recent_.insert(place, item);
    }
    return recent_[index];
  }

  template <class Before>
  void drop(Before before) {
    if (is_sealed(before)) return drop_sealed(before);
    sealed_.reset();
    while (!recent_.empty() && before(recent_.front())) recent_.pop_front();
  }

  void copy_to(Copy& copy) const {
    copy.clear();
    if (sealed_) copy.sealed.assign(sealed_->segments.begin(), sealed_->segments.end());
    for (const auto& [first, count] : {recent_.array_one(), recent_.array_two()})
      copy.recent.insert(copy.recent.end(), first, first + count);
  }

 private:
  static constexpr std::ptrdiff_t segment_size = 256;

  struct Sealed {
    std::vector<std::shared_ptr<Segment>> segments;  // at least one, and none empty
    std::size_t items = 0;
  };

  template <class Before>
  bool is_sealed(Before before) const {
    return sealed_ && !before(sealed_->segments.back()->back());
  }

  template <class Before>
  auto recent_place(Before before) const {
    if (recent_.empty() || before(recent_.back())) return recent_.end();
    const auto is_before = [&](std::size_t index) { return before(recent_[index]); };
    return recent_.begin() + static_cast<std::ptrdiff_t>(search_from_end(recent_.size() - 1, is_before));
  }

  // A segment, and an index in it.
  template <class Before>
  std::pair<std::size_t, std::ptrdiff_t> sealed_place(Before before) const {
    const auto& segments = sealed_->segments;
    const auto segment = std::partition_point(segments.begin(), segments.end() - 1,
                                              [&](const auto& other) { return before(other->back()); });
    const Segment& items = **segment;
    return {segment - segments.begin(),
            std::partition_point(items.begin(), items.end() - 1, before) - items.begin()};
  }

  Segment& own_segment(std::size_t index) {
    std::shared_ptr<Segment>& segment = sealed_->segments[index];
    if (segment.use_count() != 1) segment = std::make_shared<Segment>(*segment);
    return *segment;
  }

  [[gnu::noinline]] void make_room() {
    if (recent_.size() <= segment_size) return recent_.set_capacity(std::max<std::size_t>(2, 2 * size()));
    if (!sealed_) sealed_ = std::make_unique<Sealed>();
    sealed_->segments.push_back(std::make_shared<Segment>(recent_.begin(), recent_.begin() + segment_size));
    sealed_->items += segment_size;
    recent_.erase_begin(segment_size);
  }

  template <class Before>
  Item& insert_sealed(Before before, const Item& item) {
    auto [segment, index] = sealed_place(before);
    auto& segments = sealed_->segments;
    if (Segment& items = own_segment(segment); items.size() == 2 * segment_size) {
      segments.insert(segments.begin() + static_cast<std::ptrdiff_t>(segment) + 1,
                      std::make_shared<Segment>(items.begin() + segment_size, items.end()));
      items.resize(segment_size);
      segment += index / segment_size;
      index %= segment_size;
    }
    ++sealed_->items;
    return *segments[segment]->insert(segments[segment]->begin() + index, item);
  }

  template <class Before>
  void drop_sealed(Before before) {
    const auto [segment, index] = sealed_place(before);
    auto& segments = sealed_->segments;
    for (std::size_t old = 0; old < segment; ++old) sealed_->items -= segments[old]->size();
    segments.erase(segments.begin(), segments.begin() + static_cast<std::ptrdiff_t>(segment));
    if (index == 0) return;
    Segment& items = own_segment(0);
    items.erase(items.begin(), items.begin() + index);
    sealed_->items -= index;
  }

  boost::circular_buffer<Item> recent_;  // never empty while any are sealed
  std::unique_ptr<Sealed> sealed_;
};

}  // namespace tapeline::views
