#include "tests/engine/views/image_rig.hpp"

#include "tests/model/candle_scenario.hpp"

namespace tapeline::testing {

Scenario random_scenario(std::uint64_t seed) {
  auto [candles, records] = random_candle_scenario(seed, 300, 2'000);
  Random random(seed);
  for (Record& record : records) {
    if (random.chance(0.2)) record.asset += "'";
    if (random.chance(0.002)) record.amount = -1;
    if (random.chance(0.5)) record.trade_id = random.between(0, 2'000);
    if (random.chance(0.5)) record.user_id.resize(max_user_id_bytes, '.');
  }
  const views::OutlierRule notional{.days = 2, .field = views::OutlierRule::Field::notional};
  return {{{{}, {"notional", notional}}, {candles, {.name = "usual"}}, {{}, {"weighted", 3, {}, true}}},
          records};
}

std::string bytes_of(const views::AssetImage& image) {
  ArchiveWriter out;
  image.write(out);
  return out.bytes;
}

std::string image_of(const Rig& rig, std::uint32_t asset) {
  views::AssetImage image;
  rig.views.freeze(asset, image);
  return bytes_of(image);
}

void load_image(Rig& rig, std::string_view asset, std::string_view image,
                const views::Settings& saved_under) {
  const auto known = rig.views.catalog().find_asset(asset);
  ArchiveReader in(image);
  rig.views.load(known ? *known : rig.views.add_asset(asset), in, saved_under);
  require(in.rest().empty(), "the image goes on after its end");
}

void load_all(Rig& rig, const Rig& saved, const views::Settings& saved_under) {
  for (std::uint32_t asset = 0; asset < saved.views.catalog().asset_count(); ++asset)
    load_image(rig, saved.views.catalog().asset(asset), image_of(saved, asset), saved_under);
}

Results results_of(Rig& rig, const Records& records) {
  rig.results = {};
  Results results = rig.feed(records);
  for (Alert& alert : results.alerts) alert.seq = 0;
  return results;
}

Records slice(const Records& records, std::int64_t begin, std::int64_t end) {
  const std::int64_t size = std::ssize(records);
  return {records.begin() + std::min(begin, size), records.begin() + std::min(end, size)};
}

}  // namespace tapeline::testing
