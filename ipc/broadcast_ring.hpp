// The ring from one shard to any number of subscribers. The writer overwrites and never looks at them.
//
//   slot   0       8                                 64
//          | stamp | body                             |      stamp = seq << 8 | parts << 4 | part
//
// A message takes `parts` slots, and `seq` rises by one with each message. To write a slot, the writer
// zeroes its stamp, fills the body and stores the new stamp; a message's first slot is written last.
// A reader copies each slot and then checks its stamp again, so an overwritten message is never taken.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "ipc/cache.hpp"

namespace tapeline::ipc {

inline constexpr std::size_t broadcast_body_words = 7;
inline constexpr std::size_t broadcast_body_bytes = 8 * broadcast_body_words;
inline constexpr std::size_t max_broadcast_parts = 7;

struct alignas(cache_line_bytes) BroadcastSlot {
  std::atomic<std::uint64_t> stamp;
  std::array<std::atomic<std::uint64_t>, broadcast_body_words> body;
};
static_assert(sizeof(BroadcastSlot) == cache_line_bytes);

// A ring of any capacity. `Atomic` and `Slot` are const for a reader.
template <class Atomic, class Slot>
struct BroadcastPlace {
  Atomic* written;  // slots so far; readers look here only to find their place
  Slot* slots;
  std::uint64_t capacity;
  std::uint64_t seq_before;

  Slot& slot(std::uint64_t index) const { return slots[index & (capacity - 1)]; }
};
using WritableBroadcast = BroadcastPlace<std::atomic<std::uint64_t>, BroadcastSlot>;
using ReadableBroadcast = BroadcastPlace<const std::atomic<std::uint64_t>, const BroadcastSlot>;

template <std::uint64_t Capacity>
struct BroadcastRingOf {
  static_assert(std::has_single_bit(Capacity));
  static constexpr std::uint64_t capacity = Capacity;

  alignas(apart_bytes) std::atomic<std::uint64_t> written;
  std::uint64_t seq_before;  // of its first message; earlier ones are in storage
  alignas(apart_bytes) std::array<BroadcastSlot, capacity> slots;

  operator WritableBroadcast() { return {&written, slots.data(), capacity, seq_before}; }
  operator ReadableBroadcast() const { return {&written, slots.data(), capacity, seq_before}; }
};

using BroadcastRing = BroadcastRingOf<1 << 16>;
// Whoever misses a latest value asks for a snapshot, so these can be smaller.
using LatestRing = BroadcastRingOf<1 << 14>;

struct BroadcastStamp {
  std::uint64_t word;

  static BroadcastStamp of(std::uint64_t seq, std::uint64_t parts, std::uint64_t part) {
    return {seq << 8 | parts << 4 | part};
  }
  std::uint64_t seq() const { return word >> 8; }
  std::uint64_t parts() const { return word >> 4 & max_broadcast_parts; }
  std::uint64_t part() const { return word & 15; }
};

// A message outside the ring.
struct BroadcastMessage {
  std::array<std::uint64_t, max_broadcast_parts * broadcast_body_words> words{};
  std::size_t size = 0;

  char* bytes() { return reinterpret_cast<char*>(words.data()); }
  const char* bytes() const { return reinterpret_cast<const char*>(words.data()); }
};

class BroadcastWriter {
 public:
  explicit BroadcastWriter(WritableBroadcast ring) : ring_(ring), seq_(ring.seq_before) {}

  // Readers are polling the next slots. Call this as soon as a message is certain, so that the lines are
  // won back while it is being put together.
  void announce() {
    prefetch_for_write(&ring_.slot(next_));
    prefetch_for_write(&ring_.slot(next_ + 1));
  }

  void write(const BroadcastMessage& message) {
    // Copies, or each would be loaded again after every store.
    const WritableBroadcast ring = ring_;
    const std::uint64_t first = next_;
    const std::uint64_t seq = ++seq_;
    const auto write_part = [&](std::uint64_t parts, std::uint64_t part) {
      BroadcastSlot& slot = ring.slot(first + part);
      slot.stamp.store(0, std::memory_order_relaxed);
      // Release, paired with BroadcastReader::copy: whoever sees a new word also sees the old stamp gone.
#pragma GCC unroll 7
      for (std::size_t word = 0; word < broadcast_body_words; ++word) {
        slot.body[word].store(message.words[part * broadcast_body_words + word], std::memory_order_release);
      }
      // Release, paired with BroadcastReader::stamp_at: whoever sees the first stamp sees every part.
      slot.stamp.store(BroadcastStamp::of(seq, parts, part).word, std::memory_order_release);
    };
    const std::uint64_t parts = (message.size + broadcast_body_bytes - 1) / broadcast_body_bytes;
    if (parts == 2) [[likely]] {  // so that the places of the stores need not wait for the size
      write_part(2, 1);
      write_part(2, 0);
    } else {
      for (std::uint64_t part = parts; part-- > 0;) write_part(parts, part);
    }
    next_ = first + parts;
    ring.written->store(next_, std::memory_order_release);
    prefetch_for_write(&ring.slot(first + parts + 4));
    prefetch_for_write(&ring.slot(first + parts + 5));
  }

  // Of the last message written.
  std::uint64_t seq() const { return seq_; }

 private:
  WritableBroadcast ring_;
  std::uint64_t next_ = 0;
  std::uint64_t seq_;
};

class BroadcastReader {
 public:
  // Starts at the first message ever written, or as near to it as is left.
  explicit BroadcastReader(ReadableBroadcast ring) : ring_(ring), seq_(ring.seq_before) {}

  void skip_to_end() {
    while (const std::uint64_t written = ring_.written->load(std::memory_order_acquire)) {
      const BroadcastStamp last = stamp_at(written - 1);
      if (last.part() + 1 != last.parts()) continue;  // overwritten meanwhile
      next_ = written;
      seq_ = last.seq();
      return;
    }
  }

  bool has_news() const {
    // Most messages have two parts. Watching both lines lets them travel side by side.
    prefetch(&ring_.slot(next_ + 1));
    return stamp_at(next_).seq() > seq_;
  }

  // Takes the next message. If that has been overwritten it takes the oldest one left, and seq() jumps.
  bool read(BroadcastMessage& message) {
    while (has_news()) {
      const BroadcastStamp first = stamp_at(next_);
      if (first.seq() == seq_ + 1 && copy(first, message)) [[likely]] {
        next_ += first.parts();
        ++seq_;
        return true;
      }
      if (!skip_to_oldest()) break;
    }
    return false;
  }

  // Of the last message read or skipped.
  std::uint64_t seq() const { return seq_; }

 private:
  BroadcastStamp stamp_at(std::uint64_t index) const {
    return {ring_.slot(index).stamp.load(std::memory_order_acquire)};
  }

  bool copy(BroadcastStamp first, BroadcastMessage& message) const {
    for (std::uint64_t part = 0; part < first.parts(); ++part) {
      const BroadcastSlot& slot = ring_.slot(next_ + part);
#pragma GCC unroll 7
      for (std::size_t word = 0; word < broadcast_body_words; ++word) {
        message.words[part * broadcast_body_words + word] = slot.body[word].load(std::memory_order_acquire);
      }
      if (stamp_at(next_ + part).word != first.word + part) return false;
    }
    message.size = first.parts() * broadcast_body_bytes;
    return true;
  }

  // Leaves a margin, so as not to be overtaken again at once.
  [[gnu::noinline]] bool skip_to_oldest() {
    const std::uint64_t reach = ring_.capacity / 8 * 7;
    const std::uint64_t written = ring_.written->load(std::memory_order_acquire);
    for (std::uint64_t index = written > reach ? written - reach : 0; index < written; ++index) {
      const BroadcastStamp stamp = stamp_at(index);
      if (stamp.part() == 0 && stamp.seq() > seq_ + 1) {
        next_ = index;
        seq_ = stamp.seq() - 1;
        return true;
      }
    }
    return false;
  }

  ReadableBroadcast ring_;
  std::uint64_t next_ = 0;
  std::uint64_t seq_;
};

}  // namespace tapeline::ipc
