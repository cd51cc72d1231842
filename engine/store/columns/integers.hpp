// A group of integers in few bits. Every other column is made of these; docs/columns.md has the format.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "ipc/archive.hpp"

namespace tapeline::store {

// Any 64 bits. Arithmetic wraps, and order is that of signed integers.
using Word = std::uint64_t;

inline constexpr std::size_t group_size = 256;
template <class Value>
using Group = std::array<Value, group_size>;

constexpr std::int64_t as_signed(Word word) { return static_cast<std::int64_t>(word); }

// A group has up to `group_size` values, and its reader must know how many. Writing overwrites them.
void put_integers(std::span<Word> values, ArchiveWriter& out);
void take_integers(ArchiveReader& in, std::span<Word> values);

// For values that are each near the one before. There must be at least one.
void put_deltas(std::span<Word> values, ArchiveWriter& out);
void take_deltas(ArchiveReader& in, std::span<Word> values);

}  // namespace tapeline::store
