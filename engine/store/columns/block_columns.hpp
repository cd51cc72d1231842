// A run of log blocks as compressed columns: the body of a journal frame.
#pragma once

#include <span>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "engine/store/columns/integers.hpp"
#include "engine/store/log_block.hpp"
#include "ipc/archive.hpp"

namespace tapeline::store {

inline constexpr std::size_t max_frame_blocks = 64;

// Keeps every row with the columns that its kind uses, bit for bit, and the stamps. It leaves out
// `published_ticks`, and the source and value of a `position` row if a later row has the same feed and
// source. Throws std::invalid_argument, with `out` partly written, for what decode_blocks would refuse.
void encode_blocks(std::span<const LogBlock* const> blocks, ArchiveWriter& out,
                   Packing packing = Packing::tight);

// Gives the same rows again, in blocks that may be cut differently and whose positions count from `first`.
// The visitor may change a block, and may decode another frame. Throws Malformed, which it may do after
// some blocks. Every entry, outcome, asset, feed and size of text that it gives is within its limits.
void decode_blocks(std::string_view bytes, Position first, absl::FunctionRef<void(LogBlock&)> visit);

}  // namespace tapeline::store
