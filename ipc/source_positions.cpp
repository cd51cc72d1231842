#include "ipc/source_positions.hpp"

#include "ipc/input_messages.hpp"

namespace tapeline::ipc {

void SourcePositions::select(std::uint64_t key) {
  if (key == 0) throw UsageError("a source's key is not 0");
  if (current_ == nullptr || current_->key != key)
    current_ = &sources_.try_emplace(key, Source{key}).first->second;
}

std::uint64_t SourcePositions::selected() const {
  if (current_ == nullptr) throw UsageError("positions need a feed with a name, or select_source()");
  return current_->key;
}

void SourcePositions::refuse(std::uint64_t position) const {
  selected();
  if (position == UINT64_MAX) throw UsageError("a position is below 2^64 - 1");
  throw UsageError("positions must rise, but " + std::to_string(position) + " follows " +
                   std::to_string(current_->next - 1));
}

bool SourcePositions::name(const FeedSession& session, InputWriter& ring, std::uint64_t key,
                           std::uint64_t next) {
  if (!try_write_source(ring, key, next)) return false;
  named_[session.shard_of(ring)] = key;
  return true;
}

bool SourcePositions::name_in_every_ring(FeedSession& session, std::uint64_t key, std::uint64_t next) {
  for (std::uint32_t shard = 0; shard < session.shard_count(); ++shard) {
    if (!name(session, session.ring(shard), key, next)) return false;
  }
  return true;
}

bool SourcePositions::tell_every_shard(FeedSession& session) {
  for (; session.shard_count() > 1 && !untold_.empty(); untold_.pop_back()) {
    Source& source = *untold_.back();
    if (!name_in_every_ring(session, source.key, source.next)) return false;
    source.is_untold = false;
  }
  return true;
}

bool SourcePositions::advance(FeedSession& session, std::uint64_t next) {
  const std::uint64_t key = selected();
  if (next <= current_->next) return true;
  if (!name_in_every_ring(session, key, next)) return false;
  current_->next = next;
  return true;
}

bool SourcePositions::forget() {
  bool had_any = std::exchange(has_resumed_, false);
  for (auto& [key, source] : sources_) had_any |= std::exchange(source, {key}).next != 0;
  named_ = {};
  untold_.clear();
  return had_any;
}

}  // namespace tapeline::ipc
