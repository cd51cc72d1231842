// The ring from one producer to one shard. It never drops, and the reader does not trust the writer.
//
//   slot   0      2      3      4       8                                 64
//          | lap  | kind | size | asset | body                             |
//
// A message takes one slot for each 56 bytes of body. The header of its first slot is stored last, and
// that store commits it: a writer killed half-way leaves nothing that the reader can see. The header shares
// a cache line with the body, so a usual trade crosses between cores in one transfer.
//
// `lap` counts the passes over the ring. Every slot gets a header on every pass, so a slot holds either
// this lap or the one before, and anything else is corruption.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>

#include "ipc/cache.hpp"

namespace tapeline::ipc {

struct InputHeader {
  std::uint16_t lap = 0;
  std::uint8_t kind = 0;
  std::uint8_t size = 0;
  std::uint32_t asset = 0;
};

inline constexpr std::size_t input_body_bytes = cache_line_bytes - sizeof(InputHeader);
inline constexpr std::size_t max_input_slots = 5;  // enough for any `size`
using InputBuffer = std::array<char, max_input_slots * input_body_bytes>;

struct alignas(cache_line_bytes) InputSlot {
  std::atomic<std::uint64_t> header;
  std::array<char, input_body_bytes> body;
};
static_assert(sizeof(InputSlot) == cache_line_bytes && sizeof(InputBuffer) > UINT8_MAX);

struct InputRing {
  static constexpr std::uint64_t capacity = 1 << 14;
  // The slots of a new ring are zero, which then reads as the lap before the first.
  static constexpr std::uint64_t first_index = capacity;

  // Written by the reader: how many slots it has finished with.
  alignas(apart_bytes) std::atomic<std::uint64_t> released;
  // Written by the writer.
  alignas(apart_bytes) std::array<InputSlot, capacity> slots;

  InputSlot& slot(std::uint64_t index) { return slots[index % capacity]; }
  static std::uint16_t lap_of(std::uint64_t index) { return static_cast<std::uint16_t>(index / capacity); }
  static std::uint64_t slots_for(std::size_t size) {
    return size <= input_body_bytes ? 1 : (size + input_body_bytes - 1) / input_body_bytes;
  }
};

class InputWriter {
 public:
  explicit InputWriter(InputRing& ring) : ring_(&ring), next_(released_index()), limit_(next_) {}

  // The reader is polling the next slot. This starts to win its line back while the message is prepared.
  void announce() const { prefetch_for_write(next_slot()); }
  const InputSlot* next_slot() const { return &ring_->slot(next_); }

  // Calls fill(char* body) to write `size` bytes. Returns false, with nothing written, if the ring is full.
  template <class Fill>
  bool try_write(std::uint8_t kind, std::uint32_t asset, std::uint8_t size, Fill fill) {
    const std::uint64_t slots = InputRing::slots_for(size);
    if (next_ + slots > limit_) [[unlikely]] {
      limit_ = released_index() + InputRing::capacity;
      if (next_ + slots > limit_) return false;
    }
    if (slots == 1) [[likely]] {
      fill(ring_->slot(next_).body.data());
    } else {
      fill(buffer_.data());
      spread(slots);
    }
    store_header(next_, {.kind = kind, .size = size, .asset = asset});
    next_ += slots;
    prefetch_for_write(&ring_->slot(next_ + prefetch_distance));
    return true;
  }

  bool all_released() const { return released_index() == next_; }

 private:
  static constexpr std::uint64_t prefetch_distance = 16;

  // Acquire, paired with InputReader::release: a slot is not overwritten while it is being read.
  std::uint64_t released_index() const {
    return InputRing::first_index + ring_->released.load(std::memory_order_acquire);
  }

  // Release, paired with InputReader::load_header: whoever sees the header sees the whole message.
  void store_header(std::uint64_t index, InputHeader header) {
    const std::uint64_t word = InputRing::lap_of(index) | std::uint64_t{header.kind} << 16 |
                               std::uint64_t{header.size} << 24 | std::uint64_t{header.asset} << 32;
    ring_->slot(index).header.store(word, std::memory_order_release);
  }

  void spread(std::uint64_t slots) {
    for (std::uint64_t part = 0; part < slots; ++part) {
      std::memcpy(ring_->slot(next_ + part).body.data(), &buffer_[part * input_body_bytes], input_body_bytes);
      if (part == 0) continue;
      store_header(next_ + part, {});
      prefetch_for_write(&ring_->slot(next_ + part + prefetch_distance));
    }
  }

  InputRing* ring_;
  std::uint64_t next_;
  std::uint64_t limit_;  // as last seen, to spare the reader's cache line
  InputBuffer buffer_{};
};

class InputReader {
 public:
  explicit InputReader(InputRing& ring)
      : ring_(&ring), next_(InputRing::first_index + ring.released.load(std::memory_order_relaxed)) {}

  // Whether read() has anything to do. This is all that an idle shard runs.
  bool has_news() const {
    return load_header(ring_->slot(next_)).lap != InputRing::lap_of(next_ - InputRing::capacity);
  }

  // In both of these, visit(InputHeader, const char* body) can read at least 56 bytes of the body. A faulty
  // writer may change them at any time, so it reads each field once.

  // The quick way, for up to `most` messages. It stops at one that takes several slots or for which visit
  // returns false, and leaves that one unread. It may also stop at the ring's end.
  template <class Visit>
  void read_short(std::uint64_t most, Visit visit) {
    const std::uint16_t lap = InputRing::lap_of(next_);
    const InputSlot* const first = &ring_->slot(next_);
    const InputSlot* const end = first + std::min(most, InputRing::capacity - next_ % InputRing::capacity);
    const InputSlot* slot = first;
    for (; slot != end; ++slot) {
      const InputHeader header = load_header(*slot);
      if (header.lap != lap || header.size > input_body_bytes || !visit(header, slot->body.data())) break;
      if (most > 1) prefetch_at(slot, prefetch_distance * sizeof(InputSlot));
    }
    next_ += slot - first;
  }

  // Takes each waiting message for as long as visit returns true. Returns false if the ring is corrupt.
  template <class Visit>
  bool read(Visit visit) {
    for (bool wants_more = true; wants_more;) {
      const InputHeader header = load_header(ring_->slot(next_));
      if (header.lap != InputRing::lap_of(next_))
        return header.lap == InputRing::lap_of(next_ - InputRing::capacity);
      const std::uint64_t slots = InputRing::slots_for(header.size);
      for (std::uint64_t part = 0; part < slots; ++part)
        prefetch(&ring_->slot(next_ + part + prefetch_distance));
      wants_more = visit(header, slots == 1 ? ring_->slot(next_).body.data() : gather(next_, slots));
      next_ += slots;
    }
    return true;
  }

  // How many slots have been read.
  std::uint64_t cursor() const { return next_ - InputRing::first_index; }

  // Gives the slots read so far back to the writer.
  void release() { ring_->released.store(cursor(), std::memory_order_release); }

 private:
  // Beyond the writer's own, so that in a lull this takes no line that the writer is about to need.
  static constexpr std::uint64_t prefetch_distance = 32;

  static InputHeader load_header(const InputSlot& slot) {
    const std::uint64_t word = slot.header.load(std::memory_order_acquire);
    return {static_cast<std::uint16_t>(word), static_cast<std::uint8_t>(word >> 16),
            static_cast<std::uint8_t>(word >> 24), static_cast<std::uint32_t>(word >> 32)};
  }

  const char* gather(std::uint64_t index, std::uint64_t slots) {
    for (std::uint64_t part = 0; part < slots; ++part) {
      std::memcpy(&buffer_[part * input_body_bytes], ring_->slot(index + part).body.data(), input_body_bytes);
    }
    return buffer_.data();
  }

  InputRing* ring_;
  std::uint64_t next_;
  InputBuffer buffer_{};
};

}  // namespace tapeline::ipc
