#include "engine/views/quantile_window.hpp"

#include <algorithm>

namespace tapeline::views {

WindowRule::WindowRule(const OutlierRule& given)
    : tail(given.quantile.denominator - given.quantile.numerator),
      whole(given.quantile.denominator),
      settings(given),
      days(Calendar(given.tz), Interval::parse("1d")) {}

// Otherwise a fixed lot size would alert on every trade.
bool QuantileWindow::cursor_is_crowded() const {
  const std::uint64_t sharing = at_or_above_ - above_;
  return sharing > 10 &&
         (2 * sharing > samples_ || Wide{sharing} * rule_->whole > Wide{samples_} * 10 * rule_->tail);
}

void QuantileWindow::look_ahead() {
  next_ = above_ != 0 ? histogram_.next_above(cursor_) : no_bucket;
  at_next_ = histogram_.count(next_);
}

void QuantileWindow::move_cursor() {
  while (cursor_is_high()) {
    if (at_or_above_ != above_) {
      next_ = cursor_;
      at_next_ = at_or_above_ - above_;
    }
    cursor_ = histogram_.next_below(cursor_);
    above_ = at_or_above_;
    at_or_above_ += histogram_.count(cursor_);
  }
  while (cursor_is_low()) {
    step_up();
    look_ahead();
  }
}

void QuantileWindow::place_cursor() {
  const Histogram::Rank found = find(rule_->settings.quantile);
  cursor_ = found.bucket;
  above_ = found.above;
  at_or_above_ = above_ + histogram_.count(cursor_);
  look_ahead();
  set_most_samples();
}

Histogram::Rank QuantileWindow::find(Quantile quantile) const {
  const auto below = static_cast<std::uint64_t>(Wide{samples_} * quantile.numerator / quantile.denominator);
  return histogram_.find_largest(samples_ - std::min(below, samples_ - 1));
}

QuantileWindow::Day* QuantileWindow::day_for(std::int64_t time_ns) {
  if (day_count_ == 0 || time_ns >= today_.end_ns) {
    start_day(time_ns);
    return &days_->back();
  }
  if (time_ns < start_ns_) return nullptr;
  const std::int64_t start_ns = rule_->days.bucket_of(time_ns).start_ns;
  std::vector<Day>& days = own_days();
  const auto day = std::ranges::lower_bound(days, start_ns, {}, &Day::start_ns);
  if (day->start_ns == start_ns) return &*day;
  ++day_count_;
  return &*days.insert(day, {start_ns, {}});
}

void QuantileWindow::start_day(std::int64_t time_ns) {
  std::vector<Day>& days = own_days();
  if (!days.empty()) {
    DayCounts& ending = days.back().counts;
    if (days.size() > 1) ending.expect_as_much_as(days.end()[-2].counts);
    histogram_.settle([&](Bucket first, const CountPage& counts) { ending.add_page(first, counts); });
  }
  set_today(time_ns);

  DayCounts reused;
  const auto kept = std::ranges::lower_bound(days, start_ns_, {}, &Day::start_ns);
  if (kept != days.begin()) {
    std::for_each(days.begin(), kept, [&](const Day& day) { expire(day); });
    reused = std::move(days.front().counts);
    reused.clear();
    days.erase(days.begin(), kept);
    histogram_.release_empty_pages();
    look_ahead();
    if (samples_ == 0) {
      cursor_ = 0;
    } else {
      move_cursor();
    }
  }
  days.push_back({today_.start_ns, std::move(reused)});
  day_count_ = static_cast<std::uint32_t>(days.size());
}

void QuantileWindow::set_today(std::int64_t time_ns) {
  const Calendar& calendar = rule_->days.calendar();
  today_ = rule_->days.bucket_of(time_ns);
  start_ns_ = calendar.start_of_day_ns(calendar.day_of(time_ns) - (rule_->settings.days - 1));
}

void QuantileWindow::expire(const Day& day) {
  const auto take_from_totals = [&](Bucket bucket, std::uint64_t count) {
    samples_ -= count;
    if (bucket >= cursor_) at_or_above_ -= count;
    if (bucket > cursor_) above_ -= count;
  };
  day.counts.for_each(
      [&](Bucket bucket, std::uint64_t count) {
        histogram_.add_settled(bucket, -static_cast<std::int64_t>(count));
        take_from_totals(bucket, count);
      },
      [&](Bucket first, const CountPage& counts) {
        histogram_.add_settled(first, counts, Histogram::Sign::minus);
        if (cursor_ - first < page_buckets) {
          for_each_count(first, counts, take_from_totals);
        } else {
          take_from_totals(first, total_of(counts));
        }
      });
}

void QuantileWindow::settle(Day& day, Bucket bucket, std::uint64_t count) {
  histogram_.add_settled(bucket, static_cast<std::int64_t>(count));
  day.counts.add(bucket, count);
  day.counts.tidy();
}

void QuantileWindow::settle_wrapped(Bucket bucket) {
  settle(own_days().back(), bucket, Histogram::fresh_range);
}

std::vector<QuantileWindow::Day>& QuantileWindow::own_days() {
  if (days_.use_count() != 1) days_ = std::make_shared<std::vector<Day>>(days_ ? *days_ : std::vector<Day>());
  return *days_;
}

}  // namespace tapeline::views
