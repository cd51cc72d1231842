// Two ways to pack a group of unsigned codes into bits, lowest bit first. Readers throw Malformed.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "ipc/archive.hpp"

// Compiles an encoder once more for each newer kind of processor, to be chosen as the program loads. Not for
// decoders: with g++ 12, an exception cannot leave such a function.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && \
    !defined(__SANITIZE_ADDRESS__)
#define TAPELINE_FOR_EACH_PROCESSOR \
  [[gnu::flatten, gnu::target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")]]
#else
#define TAPELINE_FOR_EACH_PROCESSOR
#endif

namespace tapeline::store {

// Any 64 bits. Arithmetic wraps.
using Word = std::uint64_t;

inline constexpr std::size_t group_size = 256;
template <class Value>
using Group = std::array<Value, group_size>;

// std::bit_width has a branch for zero, which is a common code.
constexpr unsigned width_of(Word code) { return (63 ^ std::countl_zero(code | 1)) + (code != 0 ? 1 : 0); }

// A group is not empty, and widths are at most 64.
void put_fixed(std::span<const Word> codes, unsigned width, ArchiveWriter& out);
void take_fixed(ArchiveReader& in, unsigned width, std::span<Word> codes);

// Elias gamma: a code takes `least_width + 1` bits if it fits in `least_width`, or else twice its own width
// less `least_width`.
void put_gamma(std::span<const Word> codes, unsigned least_width, ArchiveWriter& out);
void take_gamma(ArchiveReader& in, unsigned least_width, std::span<Word> codes);

}  // namespace tapeline::store
