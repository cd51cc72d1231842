#include "engine/store/manifest.hpp"

#include "engine/views/image_coding.hpp"

namespace tapeline::store {
namespace {

void check_name(const std::string& name) { require(name.size() <= max_name_bytes, "a name is too long"); }

void check_day(const std::string& zone, std::int64_t offset_ns) {
  require(zone.size() <= max_zone_bytes, "a zone's name is too long");
  require(offset_ns > -day_ns && offset_ns < day_ns, "an offset is out of range");
}

void check(const views::Interval& interval) {
  try {
    require(to_bytes(views::Interval::parse(interval.name)) == to_bytes(interval),
            "an interval differs from its name");
  } catch (const UsageError&) {
    throw Malformed("an interval has no valid name");
  }
}

void check(const views::OutlierRule& rule) {
  require(rule.quantile.numerator > 0 && rule.quantile.numerator < rule.quantile.denominator &&
              rule.quantile.denominator <= 1'000'000'000'000'000,
          "a quantile is out of range");
  require(rule.days > 0 && rule.days <= views::max_window_days, "a window is out of range");
  require(rule.field <= views::OutlierRule::Field::notional, "a field is unknown");
  check_day(rule.tz, 0);
}

void check(const views::Settings& settings) {
  using Field = views::AverageSettings::Field;
  std::ranges::for_each(settings.names(), check_name);
  for (const views::OutlierSettings& view : settings.outliers) {
    check(view.rule);
    for (const auto& [asset, rule] : view.rule_by_asset) check(rule);
  }
  for (const views::CandleSettings& view : settings.candles) {
    for (const views::Interval& interval : view.intervals) check(interval);
    check_day(view.tz, view.offset_ns);
    for (const std::int64_t duration_ns : {view.grace_ns, view.lateness_ns})
      require(duration_ns >= 0 && duration_ns <= views::longest_duration_ns, "a duration is out of range");
  }
  for (const views::AverageSettings& view : settings.averages) {
    require(view.last > 0 && view.last <= views::max_last, "a window is out of range");
    require(view.field == Field::price || view.field == Field::amount, "a field is unknown");
  }
}

void check(const Schema& schema) {
  check(schema.settings);
  std::ranges::for_each(schema.alert_views, check_name);
  for (const StoredSeries& series : schema.series) {
    check_name(series.view);
    check(series.interval);
    check_day(series.tz, series.offset_ns);
  }
  for (const std::uint32_t number : schema.series_of(schema.settings))
    require(number < schema.series.size(), "a series in use has no number");
  for (const std::uint32_t number : schema.alert_views_of(schema.settings))
    require(number < schema.alert_views.size(), "a view in use has no number");
}

void check(const Ledger& ledger) {
  require(ledger.assets.size() <= max_assets && ledger.feeds.size() <= views::max_feeds,
          "it has too many assets or feeds");
  for (const std::string& name : ledger.assets)
    require(!name.empty() && name.size() <= max_asset_bytes, "an asset's name is empty or too long");
  for (const FeedAccount& feed : ledger.feeds) {
    check_name(feed.name);
    for (const std::uint32_t asset : feed.session.assets)
      require(asset < ledger.assets.size() || asset >= FeedSession::over_the_limit, "an asset is unknown");
  }
}

}  // namespace

Manifest Manifest::decode(std::string_view payload) {
  auto manifest = from_bytes<Manifest>(payload);
  check(manifest.progress.ledger);
  check(manifest.inventory.schema);
  // A candle starts at most its length before the earliest record.
  constexpr TimeRange starts{earliest_time_ns - views::longest_duration_ns - day_ns, views::latest_saved_ns};
  for (const TableFile& file : manifest.inventory.candles)
    require(starts.holds(file.times.least) && starts.holds(file.times.most), "a time is out of range");
  return manifest;
}

}  // namespace tapeline::store
