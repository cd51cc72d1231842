#include "engine/views/outliers.hpp"

#include "engine/views/kernels.hpp"

namespace tapeline::views {
namespace {

constexpr auto by_amount = static_cast<std::size_t>(OutlierRule::Field::amount);
constexpr auto by_notional = static_cast<std::size_t>(OutlierRule::Field::notional);

}  // namespace

Outliers::Outliers(std::span<const OutlierSettings> settings, const Catalog& catalog) : catalog_(&catalog) {
  const auto prepare = [&](const OutlierRule& rule) {
    uses_notional_ |= rule.field == OutlierRule::Field::notional;
    return WindowRule(rule);
  };
  for (const OutlierSettings& view : settings) {
    views_.push_back({Name(view.name), prepare(view.rule), {}});
    for (const auto& [asset, rule] : view.rule_by_asset)
      views_.back().rule_by_asset.emplace(asset, prepare(rule));
  }
}

void Outliers::add_asset(std::string_view name) {
  for (View& view : views_) {
    const auto own = view.rule_by_asset.find(name);
    windows_.emplace_back(own != view.rule_by_asset.end() ? own->second : view.rule, pages_);
  }
}

// Row by row and not view by view, so that the order of alerts does not depend on the batching.
template <class Visit>
void Outliers::for_each_value(const Block& block, Rows rows, Visit visit) {
  const std::size_t view_count = views_.size();
  QuantileWindow* const windows = windows_.data();
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    if (block.entry[row] != Entry::trade) continue;
    for (QuantileWindow& window : std::span(windows + block.asset[row] * view_count, view_count)) {
      const Bucket bucket = buckets_[static_cast<std::size_t>(window.field())][row];
      if (bucket != no_bucket) visit(row, window, bucket);
    }
  }
}

void Outliers::apply(const Block& block, Rows rows, Sink& sink) {
  if (views_.empty()) return;
  const double* amounts = &block.amount[rows.begin];
  find_buckets(nullptr, amounts, rows.size(), &buckets_[by_amount][rows.begin]);
  if (uses_notional_)
    find_buckets(&block.price[rows.begin], amounts, rows.size(), &buckets_[by_notional][rows.begin]);

  if (rows.size() >= min_vector_rows) {
    for_each_value(block, rows,
                   [](std::uint32_t, QuantileWindow& window, Bucket bucket) { window.prefetch(bucket); });
  }
  for_each_value(block, rows, [&](std::uint32_t row, QuantileWindow& window, Bucket bucket) {
    window.add(block.time_ns[row], bucket, [&] { raise_alert(block, row, window, sink); });
  });
}

void Outliers::raise_alert(const Block& block, std::uint32_t row, const QuantileWindow& window, Sink& sink) {
  const std::uint32_t asset = block.asset[row];
  ++alert_.seq;
  alert_.view = views_[&window - &windows_[asset * views_.size()]].name.view();
  alert_.time_ns = block.time_ns[row];
  alert_.asset = catalog_->asset(asset);
  alert_.user_id = block.text_of(row);
  alert_.trade_id = block.has_trade_id[row] ? std::optional(block.trade_id[row]) : std::nullopt;
  alert_.price = unpack(block.price[row]);
  alert_.amount = block.amount[row];
  alert_.threshold = window.threshold();
  alert_.samples = window.samples();
  alert_.days = window.days();
  alert_.feed = catalog_->feed(block.feed[row]);
  sink.on_alert(alert_, block.published_ticks[row]);
}

}  // namespace tapeline::views
