#include "engine/runtime/intake.hpp"

#include <algorithm>

#include "ipc/input_messages.hpp"

namespace tapeline::runtime {

using ipc::InputKind;

// Works on copies, which the compiler can keep in registers.
inline void Intake::read_short_trades(Batch& batch, std::uint32_t most) {
  static_assert(ipc::trade_bytes + ipc::trade_id_bytes + 16 <= ipc::input_body_bytes);
  views::BlockWriter writer = batch.writer;
  std::int64_t latest_time_ns = batch.latest_time_ns;
  ring_.read_short(most, [&, assets = std::span(assets_)](ipc::InputHeader header, const char* body) {
    PackedTrade trade;
    if (header.asset >= assets.size() || assets[header.asset] >= over_the_limit ||
        !ipc::read_trade(header, body, trade)) {
      return false;
    }
    writer.add_padded_trade(assets[header.asset], trade);
    latest_time_ns = std::max(latest_time_ns, trade.time_ns);
    return true;
  });
  writer.close_trades(feed_, batch.writer.rows().end);
  batch = {writer, latest_time_ns};
}

template <std::uint32_t MostRows>
[[gnu::flatten]] Intake::Batch Intake::read(views::Block& block, views::Views& views) {
  Batch batch{views::BlockWriter(block)};
  // Half of the block's text is enough for a whole batch of short trades, and then any other record.
  static_assert(MostRows < views::Block::capacity &&
                MostRows * (ipc::input_body_bytes - ipc::trade_bytes) + max_asset_bytes + max_user_id_bytes <=
                    views::Block::text_capacity / 2);
  std::uint32_t others = 0;  // a message that adds no row must count too, or a flood of them would never end
  do {
    read_short_trades(batch, MostRows - batch.writer.rows().size());
    if (batch.writer.rows().size() == MostRows || !ring_.has_news()) break;
    read_one(batch, views);
  } while (++others < MostRows && batch.writer.rows().size() < MostRows &&
           batch.writer.text_size() < views::Block::text_capacity / 2 && has_news());
  return batch;
}

template Intake::Batch Intake::read<1>(views::Block&, views::Views&);
template Intake::Batch Intake::read<max_batch_rows>(views::Block&, views::Views&);

[[gnu::noinline]] void Intake::read_one(Batch& batch, views::Views& views) {
  bool message_is_sound = true;
  const bool ring_is_sound = ring_.read([&](ipc::InputHeader header, const char* body) {
    message_is_sound = add_message(header, body, batch, views);
    return false;
  });
  if (message_is_sound && ring_is_sound) return;
  set_aside_ = true;
  lane_->set_aside = true;
}

// Returns false for a message that no producer could have written.
bool Intake::add_message(ipc::InputHeader header, const char* body, Batch& batch, views::Views& views) {
  const auto kind = static_cast<InputKind>(header.kind);
  if (kind == InputKind::asset) return introduce(header.asset, {body, header.size}, batch.writer, views);

  const std::uint32_t asset = header.asset < assets_.size() ? assets_[header.asset] : not_introduced;
  if (asset == not_introduced) return false;
  if (asset == over_the_limit) {
    batch.writer.add_dropped(feed_, Outcome::too_many_assets);
  } else if (kind == InputKind::long_user_id) {
    batch.writer.add_dropped(feed_, Outcome::user_id_too_long);
  } else if (PackedTrade trade; ipc::read_trade(header, body, trade)) {
    batch.writer.add_trade(feed_, asset, trade);
    batch.latest_time_ns = std::max(batch.latest_time_ns, trade.time_ns);
  } else if (kind == InputKind::bar && header.size == ipc::bar_bytes) {
    const Bar bar = ipc::read_bar(body);
    batch.writer.add_bar(feed_, asset, bar);
    batch.latest_time_ns = std::max(batch.latest_time_ns, bar.time_ns);
  } else {
    return false;
  }
  return true;
}

bool Intake::introduce(std::uint32_t index, std::string_view name, views::BlockWriter& writer,
                       views::Views& views) {
  if (index >= max_assets || name.empty() || name.size() > max_asset_bytes) return false;
  const AssetName stable(name);
  if (ipc::shard_of(stable, shard_.count) != shard_.index) return false;
  if (index >= assets_.size()) assets_.resize(index + 1, not_introduced);
  assets_[index] = views.number_asset(stable, writer).value_or(over_the_limit);
  return true;
}

void Intake::finish(const views::Block& block, views::Rows rows, views::Admitted admitted) {
  count(Outcome::applied, admitted.applied);
  for (std::uint32_t row = rows.begin; admitted.dropped != 0 && row < rows.end; ++row) {
    if (block.entry[row] == views::Entry::dropped) count(block.outcome[row], 1);
  }
  ring_.release();
}

void Intake::count(Outcome outcome, std::uint64_t records) {
  counts_.add(outcome, records);
  lane_->counts.add(outcome, records);
}

}  // namespace tapeline::runtime
