#include "perf/harness/load.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <random>
#include <utility>

#include "feeders/generator.hpp"
#include "ipc/cache.hpp"

namespace tapeline::perf {
namespace {

constexpr std::size_t batch_size = 128;
constexpr std::uint32_t draw_count = 2'000'003;  // a prime, so that no lap of assets falls in step with it
constexpr std::uint32_t least_lap_size = 1 << 21;
constexpr std::uint32_t lap_size_per_asset = 64;  // the rarest is then picked about five times a lap

// Hexadecimal, like an address or a hash, so that they compress no better than real ones.
std::string random_user_ids(std::size_t bytes_each) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::mt19937 random;
  std::string text(bytes_each * feeders::standard_user_count, '0');
  for (char& digit : text) digit = digits[random() % digits.size()];
  return text;
}

std::uint32_t user_number(std::string_view user_id) {
  std::uint32_t number = 0;
  std::from_chars(user_id.data() + 1, user_id.data() + user_id.size(), number);
  return number;
}

// The most popular first, each to the producer that has least so far.
std::vector<std::uint32_t> deal_assets(std::uint32_t assets, std::uint32_t producers) {
  std::vector<std::uint32_t> owners(assets);
  std::vector<double> shares(producers);
  for (std::uint32_t asset = 0; asset < assets; ++asset) {
    const auto least = std::ranges::min_element(shares);
    *least += 1.0 / (asset + 1);
    owners[asset] = static_cast<std::uint32_t>(least - shares.begin());
  }
  return owners;
}

}  // namespace

Load::Load(const LoadShape& shape)
    : shape_(shape),
      lap_size_(std::max(least_lap_size, lap_size_per_asset * shape.assets)),
      user_ids_(random_user_ids(shape.user_id_bytes.value_or(0))),
      assets_(shape.assets),
      batch_(batch_size) {
  feeders::Generator generator({.count = lap_size_, .assets = shape.assets});
  for (std::uint32_t asset = 0; asset < shape.assets; ++asset)
    names_.emplace_back(generator.asset_name(asset));
  picks_.reserve(lap_size_);
  draws_.reserve(draw_count);
  while (picks_.size() < lap_size_) {
    for (const Trade& trade : generator.next().trades) {
      const std::int64_t cents = std::llround(trade.price.value_or(0) * 100);
      const std::int64_t earlier_cents = std::exchange(assets_[trade.asset.index].cents, cents);
      picks_.push_back({static_cast<std::uint32_t>(picks_.size()), trade.asset.index});
      if (draws_.size() < draw_count) add_draw(trade, earlier_cents == 0 ? 0 : cents - earlier_cents);
    }
  }
  if (shape.late != 0) make_late(shape.late);
}

void Load::add_draw(const Trade& trade, std::int64_t step_cents) {
  Draw draw{.amount = trade.amount.value_or(0), .step_cents = static_cast<std::int8_t>(step_cents)};
  if (shape_.user_id_bytes) {
    draw.user_id_offset = user_number(trade.user_id) * *shape_.user_id_bytes;
    draw.user_id_size = static_cast<std::uint8_t>(*shape_.user_id_bytes);
  } else {
    // Short ones are laid out in the order of their use, which spares a cache miss for each.
    draw.user_id_offset = static_cast<std::uint32_t>(user_ids_.size());
    draw.user_id_size = static_cast<std::uint8_t>(trade.user_id.size());
    user_ids_ += trade.user_id;
  }
  draws_.push_back(draw);
}

void Load::make_late(double share) {
  constexpr std::uint16_t most_spacings = 5 * minute_ns / feeders::standard_spacing_ns;
  std::mt19937 random;
  std::bernoulli_distribution is_late(share);
  std::uniform_int_distribution<std::uint16_t> spacings(1, most_spacings);
  for (Draw& draw : draws_) draw.late_spacings = is_late(random) ? spacings(random) : 0;
}

void Load::bind(const std::function<Asset(std::string_view)>& asset_named) {
  for (std::size_t index = 0; index < assets_.size(); ++index)
    assets_[index].handle = asset_named(names_[index]);
}

void Load::set_times(std::uint64_t number, std::int64_t time_ns, std::int64_t spacing_ns) {
  origin_ns_ = time_ns - static_cast<std::int64_t>(number) * spacing_ns;
  spacing_ns_ = spacing_ns;
}

void Load::keep_share(std::uint32_t producer, std::uint32_t producers) {
  const std::vector<std::uint32_t> owners = deal_assets(shape_.assets, producers);
  const std::uint32_t place = picks_[next_pick_].place;
  std::erase_if(picks_, [&](Pick pick) { return owners[pick.asset] != producer; });
  next_pick_ = std::ranges::lower_bound(picks_, place, {}, &Pick::place) - picks_.begin();
  if (next_pick_ == picks_.size()) {
    next_pick_ = 0;
    lap_start_ += lap_size_;
  }
  next_draw_ = (next_draw_ + std::size_t{draw_count} * producer / producers) % draw_count;
}

std::span<const Trade> Load::next(std::uint64_t end) {
  const std::size_t most = std::min({batch_size, picks_.size() - next_pick_, draws_.size() - next_draw_});
  // Copies, because the compiler must assume that a store to a trade changes any member.
  const Pick* const picks = &picks_[next_pick_];
  const Draw* const draws = &draws_[next_draw_];
  const char* const user_ids = user_ids_.data();
  AssetState* const assets = assets_.data();
  Trade* const trades = batch_.data();
  const std::uint64_t lap_start = lap_start_;
  const std::int64_t lap_start_ns = time_of(lap_start);
  const std::int64_t spacing_ns = spacing_ns_;
  const std::int64_t direction = direction_;
  const bool trade_ids = shape_.trade_ids;

  std::size_t count = 0;
  for (; count < most && lap_start + picks[count].place < end; ++count) {
    const Pick pick = picks[count];
    const Draw draw = draws[count];
    prefetch_at(picks, (count + batch_size) * sizeof(Pick));
    prefetch_at(draws, (count + batch_size) * sizeof(Draw));
    prefetch(user_ids + draw.user_id_offset);
    AssetState& asset = assets[pick.asset];
    asset.cents = std::max<std::int64_t>(1, asset.cents + direction * draw.step_cents);

    Trade& trade = trades[count];
    trade.time_ns =
        lap_start_ns + pick.place * spacing_ns - draw.late_spacings * feeders::standard_spacing_ns;
    trade.asset = asset.handle;
    trade.price = static_cast<double>(asset.cents) / 100;
    trade.amount = draw.amount;
    trade.user_id = {user_ids + draw.user_id_offset, draw.user_id_size};
    if (trade_ids) trade.trade_id = lap_start + pick.place;
  }

  next_pick_ += count;
  if (next_pick_ == picks_.size()) {
    next_pick_ = 0;
    lap_start_ += lap_size_;
  }
  next_draw_ += count;
  if (next_draw_ == draws_.size()) {
    next_draw_ = 0;
    direction_ = -direction_;
  }
  return {trades, count};
}

}  // namespace tapeline::perf
