// Loads any bytes as an asset's image, and then uses the views. Only Malformed may be thrown.
//
// Random bytes seldom get far, so if the first byte is odd the rest are edits to a true image: two bytes
// for a place and one for its new value.
#include <array>
#include <memory>
#include <string>

#include "engine/views/views.hpp"

namespace tapeline::views {
namespace {

constexpr std::int64_t start_ns = 19'000 * day_ns;
constexpr std::int64_t step_ns = 97 * minute_ns;

const Settings& settings_of(unsigned choice) {
  static const std::array<Settings, 2> all{
      Settings{
          {{.rule = {.days = 3}}}, {{.lateness_ns = 9 * hour_ns}}, {{"few", 3, {}, true}, {"many", 300}}},
      Settings{{{.rule = {.quantile = {1, 2}, .days = 3}}, {"other"}},
               {{.intervals = {Interval::parse("1mo"), Interval::parse("4h")}, .lateness_ns = 9 * day_ns}},
               {{"many", 300}}}};
  return all.at(choice % all.size());
}

// Bars and then trades, a third of them late.
void apply_records(Views& views, std::int64_t from_ns, int bars, int trades) {
  static const auto block = std::make_unique<Block>();
  BlockWriter writer(*block);
  std::int64_t time_ns = from_ns;
  for (int index = 0; index < bars + trades; ++index) {
    time_ns += index % 3 == 2 ? -step_ns : 2 * step_ns;
    const double number = 1 + index * index % 17;
    if (index < bars) {
      writer.add_bar(0, 0, {time_ns, minute_ns, {}, number, number, number, number, number});
    } else {
      writer.add_trade(0, 0, pack(Trade{time_ns, {}, number, number, {}, index}));
    }
  }
  writer.add_silence(0, time_ns);
  struct : Sink {
    bool wants_every_average() const override { return true; }
  } sink;
  views.admit(*block, writer.rows(), {.latest_ns = INT64_MAX});
  views.apply(*block, writer.rows(), sink);
}

std::string image_of(const Views& views) {
  AssetImage image;
  views.freeze(0, image);
  ArchiveWriter out;
  image.write(out);
  return out.bytes;
}

std::string edited_image(bool with_trades, std::string_view edits) {
  const auto make = [](int trades) {
    Views views(settings_of(0));
    views.add_asset("X");
    apply_records(views, start_ns, 6, trades);
    return image_of(views);
  };
  static const std::array images{make(0), make(22)};
  std::string image = images.at(with_trades ? 1 : 0);
  for (; edits.size() >= 3; edits.remove_prefix(3))
    image[(std::uint8_t(edits[0]) + 256U * std::uint8_t(edits[1])) % image.size()] = edits[2];
  return image;
}

void load_and_use(unsigned flags, std::string_view rest) {
  const std::string image = (flags & 1) != 0 ? edited_image((flags & 2) != 0, rest) : std::string(rest);
  Views views(settings_of(flags >> 2));
  views.add_asset("X");
  try {
    for (unsigned loads = 1 + (flags >> 3 & 1); loads > 0; --loads) {
      ArchiveReader in(image);
      views.load(0, in, settings_of(0));
    }
  } catch (const Malformed&) {
    // What was loaded until then must still be safe to use.
  }
  for (const std::int64_t from_ns : {views.candles().time_of(0), start_ns, start_ns + 3 * day_ns}) {
    views.outliers().level(0, 0, Quantile{1, 1'000});
    views.candles().forming(0, 1);
    views.candles().next_silent_close_ns(0);
    views.averages().current(0, 0);
    image_of(views);
    apply_records(views, from_ns, 3, 12);
  }
}

}  // namespace
}  // namespace tapeline::views

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0) tapeline::views::load_and_use(data[0], {reinterpret_cast<const char*>(data) + 1, size - 1});
  return 0;
}
