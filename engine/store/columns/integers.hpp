// A group of integers in few bits. Every other column is made of these; docs/columns.md has the format.
#pragma once

#include "engine/store/columns/bit_packing.hpp"

namespace tapeline::store {

// Words are ordered as signed integers.
constexpr std::int64_t as_signed(Word word) { return static_cast<std::int64_t>(word); }

// Quick packing gives up as much as a quarter more room for speed. The reader need not know.
enum class Packing : std::uint8_t { tight, quick };

// A group has up to `group_size` values, and its reader must know how many. Writing overwrites them.
void put_integers(std::span<Word> values, ArchiveWriter& out, Packing packing = Packing::tight);
void take_integers(ArchiveReader& in, std::span<Word> values);

// For values that are each near the one before. There must be at least one.
void put_deltas(std::span<Word> values, ArchiveWriter& out, Packing packing = Packing::tight);
void take_deltas(ArchiveReader& in, std::span<Word> values);

// Takes a group from put_integers only if it is all zeros, as many are, which spares working on it.
inline bool skip_zeros(ArchiveReader& in) {
  if (!in.rest().starts_with('\0')) return false;
  in.take_raw(1);
  return true;
}

}  // namespace tapeline::store
