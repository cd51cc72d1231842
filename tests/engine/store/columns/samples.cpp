#include "tests/engine/store/columns/samples.hpp"

#include <bit>
#include <cmath>

#include "engine/store/columns/block_columns.hpp"
#include "engine/store/columns/result_columns.hpp"
#include "feeders/generator.hpp"

namespace tapeline::testing {
namespace {

using store::as_signed;
using store::StoredAlert;
using store::StoredCandle;
using store::Word;
using views::Entry;

constexpr std::int64_t start_ns = 20'000 * day_ns;

Word any_bits(Random& random) { return random.between(INT64_MIN, INT64_MAX); }

Word extreme(Random& random) { return random.pick<Word>({0, 1, UINT64_MAX, INT64_MAX, Word{1} << 63}); }

std::string any_text(Random& random, std::size_t most) {
  std::string text(random.pick<std::size_t>({0, 1, 6, 6, 17, most}), 'u');
  for (std::size_t index = 1; index < text.size(); index += 2)
    text[index] = static_cast<char>(any_bits(random));
  return text;
}

// A row's worth of unrelated columns.
class HostileRows {
 public:
  HostileRows(Random& random, std::size_t count) {
    for (auto& column : words_) column = hostile_words(random, count);
    for (auto& column : doubles_) column = hostile_doubles(random, count);
  }

  void next_row() { ++row_; }
  Word word(std::size_t column) const { return words_[column][row_]; }
  std::int64_t time(std::size_t column) const { return as_signed(word(column)); }
  std::uint32_t number(std::size_t column) const { return static_cast<std::uint32_t>(word(column)); }
  double real(std::size_t column) const { return doubles_[column][row_]; }

 private:
  std::array<std::vector<Word>, 10> words_;
  std::array<std::vector<double>, 6> doubles_;
  std::size_t row_ = 0;
};

void add_row(Random& random, const HostileRows& from, Entry entry, views::BlockWriter& writer) {
  const std::uint32_t feed = from.number(0) % views::max_feeds;
  const std::uint32_t asset = from.number(1) % max_assets;
  switch (entry) {
    case Entry::trade:
      return writer.add_trade(feed, asset,
                              {1, from.time(2), from.real(0), from.real(1), from.word(4) % 3 != 0,
                               from.word(3), any_text(random, max_user_id_bytes)});
    case Entry::bar:
      return writer.add_bar(feed, asset,
                            {from.time(2),
                             from.time(3),
                             {},
                             from.real(0),
                             from.real(1),
                             from.real(2),
                             from.real(3),
                             from.real(4)});
    case Entry::dropped:
      return writer.add_dropped(feed, static_cast<Outcome>(from.word(2) % outcome_count));
    case Entry::new_asset:
      return writer.add_new_asset(asset, any_text(random, max_asset_bytes));
    case Entry::new_feed:
      return writer.add_new_feed(feed, any_text(random, max_name_bytes), from.word(3));
    case Entry::silence:
      return writer.add_silence(asset, from.time(2));
    case Entry::binding:
      return writer.add_binding(feed, from.number(3), random.pick<std::optional<std::uint32_t>>({asset, {}}));
    case Entry::position:
      return writer.add_position(feed, from.word(2), from.word(3));
  }
}

}  // namespace

std::vector<Word> hostile_words(Random& random, std::size_t count) {
  std::vector<Word> words;
  while (words.size() < count) {
    const auto shape = random.between(0, 6);
    const Word base = random.pick({extreme(random), any_bits(random)});
    const Word step = random.pick<Word>({1, 1, 1'000, Word{1} << 42, any_bits(random)});
    const auto shift = random.between(0, 63);
    for (auto left = random.pick({1, 7, 300, 600}); left > 0 && words.size() < count; --left) {
      const std::array<Word, 7> shapes{
          base,
          base + step * (any_bits(random) >> shift),
          base + step * (as_signed(any_bits(random)) >> random.between(shift, 63)),
          base + step * words.size(),
          random.between(0, 5) == 0 ? any_bits(random) >> shift : base,
          random.between(0, 50) == 0 ? extreme(random) : random.between(0, 3),
          extreme(random)};
      words.push_back(shapes[shape]);
    }
  }
  return words;
}

std::vector<double> hostile_doubles(Random& random, std::size_t count) {
  const double scale = std::pow(10.0, random.between(-2, 20));
  const auto odd_in = random.pick({1, 3, 100, 1'000'000});
  std::vector<double> values;
  for (const Word word : hostile_words(random, count)) {
    const auto odd = random.pick<double>({std::bit_cast<double>(word), -0.0, pack(std::nullopt), -HUGE_VAL,
                                          5e-324, 0x1p62, -0x1p63, 0.1 + 0.2, 1.7e308});
    const double decimal = static_cast<double>(as_signed(word) % 10'000'000) / scale;
    values.push_back(random.between(1, odd_in) == 1 ? odd : decimal);
  }
  return values;
}

store::LogBlock& Frame::add_block() {
  store::LogBlock& log = *logs.emplace_back(std::make_unique<store::LogBlock>());
  std::memset(&log.block, 1, sizeof log.block);
  log.block.text_start[0] = 0;
  return log;
}

std::string Frame::encoded() const {
  std::vector<const store::LogBlock*> blocks(logs.size());
  std::ranges::transform(logs, blocks.begin(), [](const auto& log) { return log.get(); });
  ArchiveWriter out;
  store::encode_blocks(blocks, out);
  return out.bytes;
}

Frame hostile_frame(Random& random, std::size_t blocks, std::uint32_t most_rows) {
  HostileRows from(random, blocks * most_rows);
  const auto usual = random.pick({Entry::trade, Entry::bar});
  const auto other_in = random.pick({1, 10, 1'000});
  Frame frame;
  while (frame.logs.size() < blocks) {
    store::LogBlock& log = frame.add_block();
    views::BlockWriter writer(log.block);
    const auto rows = random.pick<std::int64_t>({0, most_rows, most_rows, random.between(0, most_rows)});
    for (; log.row_count < rows; ++log.row_count, from.next_row()) {
      if (writer.text_size() + max_user_id_bytes >= views::Block::text_capacity) break;
      const auto entry = random.between(1, other_in) == 1 ? static_cast<Entry>(random.between(0, 7)) : usual;
      add_row(random, from, entry, writer);
      if (entry <= Entry::bar && random.between(0, 30) == 0)
        log.block.drop(log.row_count, Outcome::duplicate);
      if (from.word(5) % 4 != 0) continue;
      log.stamp_rows[log.stamp_count] = static_cast<std::uint16_t>(log.row_count);
      log.stamps[log.stamp_count++] = {from.time(6), from.time(7)};
    }
  }
  return frame;
}

std::vector<StoredAlert> hostile_alerts(Random& random, std::size_t count) {
  std::vector<StoredAlert> rows;
  for (HostileRows from(random, count); rows.size() < count; from.next_row()) {
    rows.push_back({from.word(0), from.time(1), from.number(2), from.number(3), from.number(4),
                    from.number(5), from.word(6), from.real(0), from.real(1), from.real(2),
                    from.word(6) % 3 == 0 ? std::nullopt : std::optional(from.word(7)), from.time(8),
                    from.time(9), any_text(random, max_user_id_bytes)});
  }
  return rows;
}

std::vector<StoredCandle> hostile_candles(Random& random, std::size_t count) {
  std::vector<StoredCandle> rows;
  for (HostileRows from(random, count); rows.size() < count; from.next_row()) {
    rows.push_back({from.word(0), from.time(1), from.number(2), from.number(3), from.number(4),
                    static_cast<StoredCandle::Change>(from.word(5) % 7), from.word(6), from.real(0),
                    from.real(1), from.real(2), from.real(3), from.real(4), from.real(5), from.time(7),
                    from.time(8)});
  }
  return rows;
}

Frame standard_frame(std::size_t trades) {
  Frame frame;
  feeders::Generator generator({.count = trades, .start_ns = start_ns});
  for (auto batch = generator.next(); !batch.trades.empty(); batch = generator.next()) {
    for (const Trade& trade : batch.trades)
      frame.add([&](views::BlockWriter& writer) { writer.add_trade(1, trade.asset.index, pack(trade)); });
  }
  return frame;
}

std::vector<StoredCandle> typical_candles(std::size_t assets, std::size_t each) {
  Random random(1);
  const auto in_cents = [](std::int64_t cents) { return static_cast<double>(cents) / 100; };
  std::vector<StoredCandle> rows;
  for (std::uint32_t asset = 0; asset < assets; ++asset) {
    std::int64_t close = random.between(20'000, 90'000);
    for (std::size_t index = 0; index < each; ++index) {
      const std::int64_t open = close + random.between(-7, 7);
      close = open + random.between(-120, 120);
      rows.push_back({.seq = index * assets + asset + 1,
                      .time_ns = start_ns + as_signed(index) * 4 * hour_ns,
                      .asset = asset,
                      .change = StoredCandle::Change::bars,
                      .count = 1,
                      .open = in_cents(open),
                      .high = in_cents(std::max(open, close) + random.between(0, 60)),
                      .low = in_cents(std::min(open, close) - random.between(0, 60)),
                      .close = in_cents(close),
                      .volume = static_cast<double>(random.between(1, 1'000'000))});
    }
  }
  return rows;
}

template <class Row>
std::string encoded(const std::vector<Row>& rows) {
  ArchiveWriter out;
  store::encode_results(rows, out);
  return out.bytes;
}
template std::string encoded(const std::vector<StoredAlert>& rows);
template std::string encoded(const std::vector<StoredCandle>& rows);

}  // namespace tapeline::testing
