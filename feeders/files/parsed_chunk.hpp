// Converts the rows of a chunk into checked records.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <string>
#include <string_view>
#include <vector>

#include <tapeline/records.hpp>

#include "feeders/files/asset_names.hpp"
#include "feeders/files/chunk.hpp"
#include "feeders/files/chunk_assets.hpp"
#include "feeders/files/layout.hpp"

namespace tapeline::feeders {

struct BadRow {
  std::string_view row;
  std::string cause;
};

struct ParsedChunk {
  struct RowBounds {
    std::uint32_t offset;
    std::uint32_t size;
  };

  Chunk chunk;

  // One or the other, in the order in which to apply them. Each `asset.index` refers to `assets`.
  std::vector<Trade> trades;
  std::vector<Bar> bars;
  std::vector<RowBounds> rows;         // of each record
  std::vector<std::uint64_t> digests;  // of each record, if the input has positions
  ChunkAssets assets;                  // may also hold those of earlier chunks
  ChunkNumbering numbering;            // the consumer's, which lasts as long as `assets` does
  std::pmr::monotonic_buffer_resource unescaped_text;

  std::vector<BadRow> bad_rows;
  std::uint64_t skipped_messages = 0;

  // Replaces the records and the bad rows with those of `chunk`.
  void parse(const Layout& layout);
  // For the consumer, once it is done with the records.
  void prepare_for_reuse(const AssetNames& names);

  std::size_t size() const { return rows.size(); }
  std::int64_t time_ns(std::size_t index) const {
    return trades.empty() ? bars[index].time_ns : trades[index].time_ns;
  }
  std::string_view row(std::size_t index) const {
    return chunk.text().substr(rows[index].offset, rows[index].size);
  }
};

}  // namespace tapeline::feeders
