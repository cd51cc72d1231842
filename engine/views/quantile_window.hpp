// One asset's values over its last calendar days, with a cursor on the bucket of their quantile.
//
// The quantile is the r-th largest of n values, where r = n - floor(quantile x n). The cursor is right
// when  above < r <= at_or_above,  and those two counts are kept beside it. So is the next
// bucket up, so a large trade is judged without reading the histogram, even if it moves the cursor.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "engine/views/calendar.hpp"
#include "engine/views/day_counts.hpp"
#include "engine/views/histogram.hpp"
#include "engine/views/settings.hpp"

namespace tapeline::views {

// An OutlierRule made ready for use. Assets share one.
struct WindowRule {
  explicit WindowRule(const OutlierRule& given);

  // 1 - quantile is tail / whole.
  std::uint64_t tail;
  std::uint64_t whole;
  OutlierRule settings;
  BucketFinder days;
};

class alignas(cache_line_bytes) QuantileWindow {
 public:
  QuantileWindow(WindowRule& rule, PagePool& pool)
      : field_(rule.settings.field), histogram_(pool), rule_(&rule) {}

  OutlierRule::Field field() const { return field_; }
  const OutlierRule& rule() const { return rule_->settings; }

  void prefetch_page_table(Bucket bucket) const { histogram_.prefetch_place_of(bucket); }

  // Takes a value that is of today, is no outlier and leaves the cursor where it is, as 98 in 100 do.
  // Returns its counter, for the caller to pass to count_usual(), or else null.
  std::uint16_t* take_usual(std::int64_t time_ns, Bucket bucket) {
    if (!today_.holds(time_ns) || bucket >= cursor_ || samples_ >= most_samples_) [[unlikely]]
      return nullptr;
    std::uint16_t* counter = histogram_.find_fresh(bucket);
    if (counter != nullptr) [[likely]]
      ++samples_;
    return counter;
  }

  void count_usual(std::uint16_t* counter, Bucket bucket) {
    if (++*counter == 0) [[unlikely]]
      settle_wrapped(bucket);
  }

  // Whether add() needs every usual value to have been counted. Those lie below the cursor.
  bool may_look_below(std::int64_t time_ns, Bucket bucket) const {
    return bucket < cursor_ || !today_.holds(time_ns);
  }

  // Adds any value and judges it. For an outlier it calls alert() before it writes to the histogram:
  // on x86 an alert cannot become visible ahead of an earlier store that missed the cache.
  template <class Alert>
  void add(std::int64_t time_ns, Bucket bucket, Alert alert) {
    Day* late_day = nullptr;
    if (!today_.holds(time_ns)) [[unlikely]] {
      late_day = day_for(time_ns);
      if (late_day == nullptr) {
        if (is_outlier(bucket)) alert();
        return;
      }
    }
    ++samples_;
    if (bucket < cursor_) {
      count(bucket, late_day);
      move_cursor();
      if (is_outlier(bucket)) alert();
    } else {
      const bool moved = add_to_totals(bucket);
      if (is_outlier(bucket)) alert();
      count(bucket, late_day);
      if (moved) look_ahead();
    }
    set_most_samples();
  }

  double threshold() const { return lower_bound_of(cursor_); }
  std::uint64_t samples() const { return samples_; }
  std::uint32_t days() const { return day_count_; }

  // What threshold() would be with that quantile. The window must not be empty.
  double threshold_at(Quantile quantile) const { return lower_bound_of(find(quantile).bucket); }

  struct Image;
  void freeze(Image& image) const;
  // Does nothing unless the window is empty.
  void load(ArchiveReader in);

 private:
  __extension__ using Wide = unsigned __int128;

  struct Day {
    std::int64_t start_ns;
    DayCounts counts;  // today's lack what is still fresh in the histogram
  };

  bool cursor_is_high() const { return Wide{at_or_above_} * rule_->whole < Wide{samples_} * rule_->tail; }
  bool cursor_is_low() const { return Wide{above_} * rule_->whole >= Wide{samples_} * rule_->tail; }

  void set_most_samples() {
    most_samples_ = static_cast<std::uint64_t>(
        std::min<Wide>(Wide{at_or_above_} * rule_->whole / rule_->tail, UINT64_MAX));
  }

  bool is_outlier(Bucket bucket) const {
    return bucket >= cursor_ && samples_ >= rule_->settings.min_trades &&
           days() >= rule_->settings.min_days && (bucket > cursor_ || !cursor_is_crowded());
  }
  bool cursor_is_crowded() const;

  void count(Bucket bucket, Day* late_day) {
    if (late_day != nullptr) [[unlikely]] {
      settle(*late_day, bucket, 1);
    } else if (!histogram_.add_fresh(bucket)) [[unlikely]] {
      settle_wrapped(bucket);
    }
  }

  // For a value at or above the cursor. Returns whether that moved the cursor up.
  bool add_to_totals(Bucket bucket) {
    ++at_or_above_;
    above_ += bucket > cursor_ ? 1 : 0;
    if (bucket > cursor_ && bucket <= next_) [[unlikely]] {
      at_next_ = bucket == next_ ? at_next_ + 1 : 1;
      next_ = bucket;
    }
    if (!cursor_is_low()) return false;
    step_up();
    return true;
  }

  void step_up() {
    cursor_ = next_;
    at_or_above_ = above_;
    above_ -= at_next_;
  }

  // These read the histogram, so every value must have been counted.
  void look_ahead();
  void move_cursor();
  void place_cursor();
  Histogram::Rank find(Quantile quantile) const;

  // Moves the window on if the time is past today. Null if it is before the window.
  Day* day_for(std::int64_t time_ns);
  void start_day(std::int64_t time_ns);
  void set_today(std::int64_t time_ns);
  void expire(const Day& day);
  void settle(Day& day, Bucket bucket, std::uint64_t count);
  void settle_wrapped(Bucket bucket);
  void read_days(ArchiveReader& in);
  // For changing them: if an image shares them, they are copied first.
  std::vector<Day>& own_days();

  // A usual trade reads as far as the histogram's page table.
  Span today_;
  std::uint64_t samples_ = 0;
  std::uint64_t most_samples_ = 0;  // with which the cursor is not too high
  Bucket cursor_ = 0;
  OutlierRule::Field field_;
  Histogram histogram_;

  std::uint64_t at_or_above_ = 0;
  std::uint64_t above_ = 0;
  std::uint64_t at_next_ = 0;
  Bucket next_ = no_bucket;      // the first above the cursor that holds a value
  std::uint32_t day_count_ = 0;  // so that an alert need not follow days_
  WindowRule* rule_;
  std::shared_ptr<std::vector<Day>> days_;  // those with a trade, oldest first
  std::int64_t start_ns_ = 0;               // of the window
};

struct QuantileWindow::Image {
  void write(ArchiveWriter& out) const;
  std::size_t likely_size() const;
  void clear();

  std::shared_ptr<const std::vector<Day>> days;  // null for an empty window
  Histogram::FreshCopy fresh;
};

}  // namespace tapeline::views
