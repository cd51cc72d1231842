// Stored results as compressed columns: the body of a table's frame. Any rows come back bit for bit. They
// take least room in the order of series or view, then asset, then arrival.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/store/stored_results.hpp"
#include "ipc/archive.hpp"

namespace tapeline::store {

inline constexpr std::size_t max_frame_results = 1024;

// These throw std::invalid_argument, with `out` partly written, for too many rows or too long a user id.
void encode_results(std::span<const StoredAlert> rows, ArchiveWriter& out);
void encode_results(std::span<const StoredCandle> rows, ArchiveWriter& out);

// These append to `rows`. They throw Malformed, and then append nothing.
void decode_results(std::string_view bytes, std::vector<StoredAlert>& rows);
void decode_results(std::string_view bytes, std::vector<StoredCandle>& rows);

}  // namespace tapeline::store
