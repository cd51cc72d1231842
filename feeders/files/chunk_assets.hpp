#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory_resource>
#include <string_view>
#include <utility>
#include <vector>

#include "feeders/files/text.hpp"

namespace tapeline::feeders {

// Numbers the assets of the chunks in one buffer, so that parsing threads share no table. Every row looks one
// up, so a name's first 16 bytes are compared as two words, with no branch on its length. Hence 16 bytes must
// be readable from the start of each name.
class ChunkAssets {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;

  void clear() {
    names_.clear();
    text_.release();
    std::ranges::fill(slots_, Slot{});
  }

  std::uint32_t find(std::string_view name) const {
    const Key key = key_of(name);
    for (std::size_t at = home_of(key, name); slots_[at].size != 0; at = next(at)) {
      const Slot& slot = slots_[at];
      if (slot.key == key && slot.size == name.size() &&
          (name.size() <= key_bytes || names_[slot.index] == name)) {
        return slot.index;
      }
    }
    return none;
  }

  // The name is new and not empty.
  std::uint32_t add(std::string_view name) {
    // Each collision costs a mispredicted branch, so a small table is kept nearly empty.
    const std::size_t slots_per_name = slots_.size() < 4096 ? 16 : 4;
    if (slots_per_name * names_.size() >= slots_.size()) {
      slots_.assign(2 * slots_.size(), Slot{});
      last_slot_ = slots_.size() - 1;
      for (std::uint32_t index = 0; index < names_.size(); ++index) place(index);
    }
    const auto index = static_cast<std::uint32_t>(names_.size());
    auto* const bytes = static_cast<char*>(text_.allocate(std::max(name.size(), key_bytes), 1));
    names_.emplace_back(bytes, name.copy(bytes, name.size()));
    place(index);
    return index;
  }

  const std::vector<std::string_view>& names() const { return names_; }

 private:
  static constexpr std::size_t key_bytes = 16;
  using Key = std::pair<std::uint64_t, std::uint64_t>;

  struct Slot {
    Key key;
    std::uint32_t size = 0;
    std::uint32_t index = 0;
  };

  static Key key_of(std::string_view name) {
    static constexpr std::string_view masks{
        "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF"
        "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0",
        2 * key_bytes};
    const char* const mask = masks.data() + key_bytes - std::min(name.size(), key_bytes);
    return {load_word(name.data()) & load_word(mask), load_word(name.data() + 8) & load_word(mask + 8)};
  }

  std::size_t home_of(Key key, std::string_view name) const {
    constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
    std::uint64_t hash = key.first + key.second * golden_ratio;
    if (name.size() > key_bytes) hash = std::hash<std::string_view>()(name);
    return ((hash ^ hash >> 32) * golden_ratio >> 32) & last_slot_;
  }

  std::size_t next(std::size_t at) const { return (at + 1) & last_slot_; }

  void place(std::uint32_t index) {
    const std::string_view name = names_[index];
    const Key key = key_of(name);
    std::size_t at = home_of(key, name);
    while (slots_[at].size != 0) at = next(at);
    slots_[at] = {key, static_cast<std::uint32_t>(name.size()), index};
  }

  std::vector<Slot> slots_{64};
  std::size_t last_slot_ = slots_.size() - 1;
  std::vector<std::string_view> names_;
  std::pmr::monotonic_buffer_resource text_;  // of the names
};

}  // namespace tapeline::feeders
