#include "tests/model/outlier_model.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include <fmt/format.h>

#include "tests/model/clock_walk.hpp"

namespace tapeline::testing {
namespace {

using Wide = __uint128_t;
using views::OutlierRule;

// Long doubles keep these margins right at both ends of a double's range.
constexpr long double tolerance = 0.001L;

// The tolerance leaves the view a choice for trades close to the threshold.
enum class Verdict { alert, no_alert, either };

class SortedWindow {
 public:
  explicit SortedWindow(OutlierRule rule) : rule_(std::move(rule)) {}

  void add(std::int64_t day, double value) {
    if (!by_day_.empty() && day <= by_day_.rbegin()->first - rule_.days) return;
    by_day_[day].push_back(value);
    sorted_.insert(std::upper_bound(sorted_.begin(), sorted_.end(), value), value);
    if (by_day_.begin()->first > day - rule_.days) return;

    by_day_.erase(by_day_.begin(), by_day_.upper_bound(day - rule_.days));
    sorted_.clear();
    for (const auto& [_, values] : by_day_) sorted_.insert(sorted_.end(), values.begin(), values.end());
    std::sort(sorted_.begin(), sorted_.end());
  }

  std::size_t samples() const { return sorted_.size(); }
  std::size_t days() const { return by_day_.size(); }
  double threshold() const {
    return sorted_[static_cast<std::size_t>(Wide{samples()} * rule_.quantile.numerator /
                                            rule_.quantile.denominator)];
  }

  Verdict judge(double value) const {
    if (days() < rule_.min_days || samples() < rule_.min_trades) return Verdict::no_alert;
    // The threshold's bucket holds at least its equals, and at most all that lie within the tolerance.
    const double exact = threshold();
    const long double low = exact * (1 - tolerance);
    const long double high = exact / (1 - tolerance);
    if (value < low) return Verdict::no_alert;
    if (value > high) return Verdict::alert;
    if (value <= exact && is_crowd(count_between(exact, exact))) return Verdict::no_alert;
    return value < exact || is_crowd(count_between(low, high)) ? Verdict::either : Verdict::alert;
  }

 private:
  std::size_t count_between(long double low, long double high) const {
    return std::upper_bound(sorted_.begin(), sorted_.end(), high) -
           std::lower_bound(sorted_.begin(), sorted_.end(), low);
  }

  bool is_crowd(std::size_t count) const {
    const auto [numerator, denominator] = rule_.quantile;
    return count > 10 && (2 * count > samples() ||
                          Wide{count} * denominator > Wide{samples()} * 10 * (denominator - numerator));
  }

  OutlierRule rule_;
  std::map<std::int64_t, std::vector<double>> by_day_;
  std::vector<double> sorted_;
};

// Zero for a record that the view ignores.
double value_of(const Record& record, const OutlierRule& rule) {
  if (record.bar) return 0;
  const double amount = record.amount.value_or(0);
  return rule.field == OutlierRule::Field::amount ? amount : std::abs(record.price.value_or(0)) * amount;
}

bool is_about(const Alert& alert, const Record& trade) {
  return alert.time_ns == trade.time_ns && alert.user_id == trade.user_id &&
         alert.trade_id == trade.trade_id && alert.price == trade.price && alert.amount == trade.amount;
}

bool describes(const Alert& alert, const SortedWindow& window) {
  return alert.samples == window.samples() && alert.days == window.days() &&
         alert.threshold <= window.threshold() && alert.threshold >= window.threshold() * (1 - tolerance);
}

std::string words_for(const Alert& alert) {
  return fmt::format("{} at {} by '{}' with amount {}, threshold {}, {} samples, {} days", alert.asset.view(),
                     alert.time_ns, alert.user_id.view(), alert.amount, alert.threshold, alert.samples,
                     alert.days);
}

std::string fault_in_asset(const Records& records, std::deque<Alert> alerts, const OutlierRule& rule) {
  const auto calendar = ClockWalk::over(records, rule.tz, 0, {"1d", views::Interval::Unit::days, 1});
  SortedWindow window(rule);
  for (const Record& record : records) {
    const double value = value_of(record, rule);
    if (value == 0) continue;
    window.add(calendar.bucket_of(record.time_ns).first_day, value);

    const Verdict verdict = window.judge(value);
    const bool alerted =
        !alerts.empty() && is_about(alerts.front(), record) && describes(alerts.front(), window);
    if (alerted && verdict != Verdict::no_alert) {
      alerts.pop_front();
    } else if (verdict == Verdict::alert) {
      return fmt::format(
          "missed {} at {} by '{}' with value {}, threshold {}, {} samples, {} days; next is {}",
          record.asset, record.time_ns, record.user_id, value, window.threshold(), window.samples(),
          window.days(), alerts.empty() ? "none" : words_for(alerts.front()));
    }
  }
  return alerts.empty() ? "" : "false alert: " + words_for(alerts.front());
}

}  // namespace

std::string fault_in_alerts(const Records& records, const std::vector<Alert>& alerts,
                            const views::OutlierSettings& view) {
  std::map<std::string, std::pair<Records, std::deque<Alert>>> by_asset;
  for (const Record& record : records) by_asset[record.asset].first.push_back(record);
  for (const Alert& alert : alerts) {
    if (alert.view == view.name) by_asset[alert.asset.str()].second.push_back(alert);
  }
  for (const auto& [asset, own] : by_asset) {
    const OutlierRule& rule = view.rule_by_asset.contains(asset) ? view.rule_by_asset.at(asset) : view.rule;
    std::string fault = fault_in_asset(own.first, own.second, rule);
    if (!fault.empty()) return fault;
  }
  return "";
}

}  // namespace tapeline::testing
