#include "engine/views/outliers.hpp"

#include "engine/views/row_loops.hpp"

namespace tapeline::views {

Outliers::Outliers(std::span<const OutlierSettings> settings, const Catalog& catalog)
    : catalog_(&catalog), increments_(Block::capacity * settings.size()) {
  const auto prepare = [&](const OutlierRule& rule) {
    uses_notional_ |= rule.field == Field::notional;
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

std::optional<Level> Outliers::level(std::uint32_t asset, std::uint32_t view,
                                     std::optional<Quantile> quantile) const {
  const QuantileWindow& window = window_at(asset, view);
  if (window.samples() == 0) return std::nullopt;
  return Level{views_[view].name, quantile.value_or(window.rule().quantile),
               quantile ? window.threshold_at(*quantile) : window.threshold(), window.samples(),
               window.days()};
}

[[gnu::flatten]] void Outliers::apply(const Block& block, Rows rows, Sink& sink) {
  if (rows.size() == 1) {
    apply_lone_row(block, rows.begin, sink);
  } else if (!views_.empty() && rows.size() != 0) {
    apply_batch(block, rows, sink);
  }
}

// What a quiet market brings, and so what decides the latency. There is nothing to overlap.
void Outliers::apply_lone_row(const Block& block, std::uint32_t row, Sink& sink) {
  if (block.entry[row] != Entry::trade) return;
  catalog_->prefetch_asset(block.asset[row]);
  for (QuantileWindow& window : windows_of(block.asset[row])) {
    prefetch_whole(window);
    Bucket bucket = no_bucket;
    find_buckets_one_by_one(window.field() == Field::notional ? &block.price[row] : nullptr,
                            &block.amount[row], 1, &bucket);
    if (std::uint16_t* counter = window.take_usual(block.time_ns[row], bucket)) {
      window.count_usual(counter, bucket);
    } else {
      judge(block, row, window, bucket, sink);
    }
  }
}

[[gnu::noinline]] void Outliers::apply_batch(const Block& block, Rows rows, Sink& sink) {
  const double* amounts = &block.amount[rows.begin];
  find_buckets(nullptr, amounts, rows.size(), &buckets_of(Field::amount)[rows.begin]);
  if (uses_notional_)
    find_buckets(&block.price[rows.begin], amounts, rows.size(), &buckets_of(Field::notional)[rows.begin]);

  if (worth_prefetching(rows, windows_.size())) prefetch_windows(block, rows);
  if (views_.size() == 1) {
    apply_in_order(block, rows, std::integral_constant<std::size_t, 1>(), sink);
  } else {
    apply_in_order(block, rows, views_.size(), sink);
  }
}

void Outliers::prefetch_windows(const Block& block, Rows rows) {
  const auto for_each_window = [&](auto visit) {
    for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
      if (block.entry[row] != Entry::trade) continue;
      for (const QuantileWindow& window : windows_of(block.asset[row])) visit(window, row);
    }
  };
  for_each_window([](const QuantileWindow& window, std::uint32_t /*row*/) { prefetch(&window); });
  for_each_window([&](const QuantileWindow& window, std::uint32_t row) {
    window.prefetch_page_table(buckets_of(window.field())[row]);
  });
}

// Row by row and not view by view, so that the order of alerts does not depend on the batching.
// Counters are scattered over megabytes, so their increments are put off and then made in a tight loop.
template <class Count>
void Outliers::apply_in_order(const Block& block, Rows rows, Count per_asset, Sink& sink) {
  QuantileWindow* const windows = windows_.data();
  Increment* const first = increments_.data();
  Increment* next = first;
  const auto catch_up = [&] {
    for (const Increment& due : std::span(first, next)) due.window->count_usual(due.counter, due.bucket);
    next = first;
  };
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    if (block.entry[row] != Entry::trade) [[unlikely]]
      continue;
    for (QuantileWindow& window : std::span(windows + block.asset[row] * per_asset, per_asset)) {
      const Bucket bucket = buckets_of(window.field())[row];
      if (std::uint16_t* counter = window.take_usual(block.time_ns[row], bucket)) [[likely]] {
        prefetch(counter);
        *next++ = {counter, &window, bucket};
      } else {
        if (window.may_look_below(block.time_ns[row], bucket)) catch_up();
        judge(block, row, window, bucket, sink);
      }
    }
  }
  catch_up();
}

void Outliers::judge(const Block& block, std::uint32_t row, QuantileWindow& window, Bucket bucket,
                     Sink& sink) {
  if (bucket != no_bucket)
    window.add(block.time_ns[row], bucket, [&] { raise_alert(block, row, window, sink); });
}

void Outliers::raise_alert(const Block& block, std::uint32_t row, const QuantileWindow& window, Sink& sink) {
  const std::uint32_t asset = block.asset[row];
  sink.expect_alert();
  const auto view = static_cast<std::uint32_t>(&window - windows_of(asset).data());
  Finding finding{.seq = ++alert_count_,
                  .view = views_[view].name,
                  .time_ns = block.time_ns[row],
                  .asset = catalog_->asset(asset),
                  .user_id = block.text_of(row),
                  .trade_id = block.has_trade_id[row] ? std::optional(block.trade_id[row]) : std::nullopt,
                  .price = unpack(block.price[row]),
                  .amount = block.amount[row],
                  .threshold = window.threshold(),
                  .samples = window.samples(),
                  .days = window.days(),
                  .feed = catalog_->feed(block.feed[row]),
                  .published_ticks = block.published_ticks[row],
                  .published_at_ns = 0,  // or the whole would be cleared first, slowly
                  .detected_at_ns = 0,
                  .row = row,
                  .view_index = view};
  sink.on_alert(finding);
}

}  // namespace tapeline::views
