#include "engine/runtime/intake.hpp"

#include <algorithm>

namespace tapeline::runtime {

using ipc::InputKind;
using store::FeedSession;

Intake::Intake(ipc::FeedLane& lane, const FeedId& feed, ShardId shard, const FeedSession& last)
    : ring_(lane.ring),
      lane_(&lane),
      feed_(feed.number),
      set_aside_(lane.set_aside.load()),
      shard_(shard),
      name_(feed.name),
      session_(feed.session),
      is_new_(last.id != feed.session) {
  if (is_new_) return;
  source_ = last.source;
  assets_ = last.assets;
  lane.counts.store(last.counts);  // the last batch may have been applied but not counted
}

void Intake::use(store::SourcePositions& positions) {
  positions_ = &positions;
  if (source_ != 0) next_position_ = &positions[source_];
}

void Intake::note_arrival(views::BlockWriter& writer) const {
  if (is_new_) writer.add_new_feed(feed_, name_, session_);
}

// Works on a copy, which the compiler can keep in registers.
inline void Intake::read_short_trades(Batch& batch, std::uint32_t most) {
  Batch copy = batch;
  ring_.read_short(most, [&, assets = std::span(assets_)](ipc::InputHeader header, const char* body) {
    return add_short_trade(header, body, assets, copy);
  });
  copy.writer.close_trades(feed_, batch.writer.rows().end);
  batch = copy;
}

[[gnu::flatten]] Intake::Batch Intake::read(views::BlockWriter writer, views::Views& views) {
  // A batch of short trades may be followed by any one message, which adds up to two rows, and a position.
  constexpr std::uint32_t spare_rows = 3;
  static_assert(spare_rows < Log::least_batch_rows &&
                max_batch_rows * (ipc::input_body_bytes - ipc::trade_bytes) + max_asset_bytes +
                        max_user_id_bytes <=
                    Log::batch_text_bytes);
  const std::uint32_t end = std::min(writer.rows().end + max_batch_rows, views::Block::capacity - spare_rows);
  Batch batch{writer};
  std::uint32_t others = 0;  // a message that adds no row must count too, or a flood of them would never end
  const auto has_room_after_other = [&] {
    return ++others < max_batch_rows && batch.writer.rows().end < end &&
           batch.writer.text_size() + Log::batch_text_bytes <= views::Block::text_capacity;
  };
  do {
    read_short_trades(batch, end - batch.writer.rows().end);
  } while (batch.writer.rows().end != end && ring_.has_news() &&
           read_others(batch, views, has_room_after_other) && has_news());
  return batch;
}

// A message that takes several slots is seldom alone, so it goes on after one.
[[gnu::noinline, gnu::flatten]] bool Intake::read_others(Batch& batch, views::Views& views,
                                                         absl::FunctionRef<bool()> has_room) {
  bool message_is_sound = true;
  bool may_go_on = true;
  const bool ring_is_sound = ring_.read([&](ipc::InputHeader header, const char* body) {
    message_is_sound = add_message(header, body, batch, views);
    may_go_on = has_room();
    return message_is_sound && may_go_on && header.size > ipc::input_body_bytes;
  });
  if (message_is_sound && ring_is_sound) return may_go_on;
  set_aside_ = true;
  lane_->set_aside = true;
  return false;
}

// Returns false for a message that no producer could have written.
bool Intake::add_message(ipc::InputHeader header, const char* body, Batch& batch, views::Views& views) {
  const auto kind = static_cast<InputKind>(header.kind);
  if (kind == InputKind::asset) return introduce(header.asset, {body, header.size}, batch.writer, views);
  if (kind == InputKind::source) return header.size == ipc::source_bytes && change_source(body, batch.writer);
  if (!ipc::has_position(header)) return add_record(header, body, batch);

  if (next_position_ == nullptr) return false;
  const std::uint64_t position = ipc::take_position(header, body);
  if (position < *next_position_) {
    batch.writer.add_dropped(feed_, Outcome::duplicate);
    return true;
  }
  if (!add_record(header, body, batch)) return false;
  pass_position(position);
  return true;
}

[[gnu::noinline]] bool Intake::change_source(const char* body, views::BlockWriter& writer) {
  std::uint64_t source = 0;
  std::uint64_t none_below = 0;
  ipc::ByteReader(body).get(source, none_below);
  if (source == 0) return false;
  note_position(writer);
  source_ = source;
  next_position_ = &(*positions_)[source];
  *next_position_ = std::max(*next_position_, none_below);
  has_moved_ = true;
  return true;
}

bool Intake::add_record(ipc::InputHeader header, const char* body, Batch& batch) {
  const auto kind = static_cast<InputKind>(header.kind);
  const std::uint32_t asset =
      header.asset < assets_.size() ? assets_[header.asset] : FeedSession::not_introduced;
  if (asset == FeedSession::not_introduced) return false;
  if (asset == FeedSession::over_the_limit) {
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

[[gnu::noinline]] bool Intake::introduce(std::uint32_t index, std::string_view name,
                                         views::BlockWriter& writer, views::Views& views) {
  if (index >= max_assets || name.empty() || name.size() > max_asset_bytes) return false;
  const AssetName stable(name);
  if (ipc::shard_of(stable, shard_.count) != shard_.index) return false;
  const auto asset = views.number_asset(stable, writer);
  store::bind(assets_, index, asset);
  writer.add_binding(feed_, index, asset);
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
