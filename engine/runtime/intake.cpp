#include "engine/runtime/intake.hpp"

#include <algorithm>

#include "ipc/input_messages.hpp"

namespace tapeline::runtime {

using ipc::InputKind;

template <std::uint32_t MostRows>
[[gnu::flatten]] Intake::Batch Intake::read(views::Block& block, views::Views& views) {
  views::BlockWriter writer(block);
  std::int64_t latest_time_ns = INT64_MIN;
  bool sound = true;
  const std::uint32_t feed = feed_;
  const auto wants_more = [&] {
    return MostRows > 1 && writer.rows().size() < MostRows && writer.has_room();
  };
  const bool ring_sound = ring_.read([&](ipc::InputHeader header, const char* body) {
    const std::uint32_t asset = number_of(header.asset);
    if (PackedTrade trade; asset < over_the_limit && ipc::read_trade(header, body, trade)) [[likely]] {
      writer.add_trade(feed, asset, trade);
      latest_time_ns = std::max(latest_time_ns, trade.time_ns);
      return wants_more();
    }
    // Through copies, so that the originals can stay in registers.
    views::BlockWriter other_writer = writer;
    std::int64_t other_time_ns = INT64_MIN;
    sound = read_other(header, body, other_writer, views, other_time_ns);
    writer = other_writer;
    latest_time_ns = std::max(latest_time_ns, other_time_ns);
    return sound && wants_more();
  });
  if (!sound || !ring_sound) [[unlikely]] {
    set_aside_ = true;
    lane_->set_aside = true;
  }
  return {writer.rows(), latest_time_ns};
}

template Intake::Batch Intake::read<1>(views::Block&, views::Views&);
template Intake::Batch Intake::read<max_batch_rows>(views::Block&, views::Views&);

// Returns false for a message that no producer could have written.
[[gnu::noinline]] bool Intake::read_other(ipc::InputHeader header, const char* body,
                                          views::BlockWriter& writer, views::Views& views,
                                          std::int64_t& latest_time_ns) {
  const auto kind = static_cast<InputKind>(header.kind);
  if (kind == InputKind::asset) return introduce(header.asset, {body, header.size}, writer, views);

  const std::uint32_t asset = number_of(header.asset);
  if (asset == not_introduced) return false;
  if (asset == over_the_limit) {
    writer.add_dropped(feed_, Outcome::too_many_assets);
  } else if (kind == InputKind::long_user_id) {
    writer.add_dropped(feed_, Outcome::user_id_too_long);
  } else if (kind == InputKind::bar && header.size == ipc::bar_bytes) {
    const Bar bar = ipc::read_bar(body);
    writer.add_bar(feed_, asset, bar);
    latest_time_ns = bar.time_ns;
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
