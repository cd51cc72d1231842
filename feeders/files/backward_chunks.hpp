#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "feeders/files/chunk_reader.hpp"

namespace tapeline::feeders {

// A file's chunks from last to first. Rows can be told apart only going forwards, so one pass notes
// where the chunks are. A compressed file's text waits in an unlinked temporary file.
class BackwardChunks final : public ChunkSource {
 public:
  explicit BackwardChunks(std::unique_ptr<ChunkReader> forward);

  bool read(Chunk& chunk) override;
  bool is_quick() const override { return true; }

 private:
  struct Extent {
    Chunk::Origin origin;
    std::uint64_t offset;  // in `text_`
    std::size_t size_bytes;
  };

  std::string name_;
  Descriptor text_;
  std::vector<Extent> extents_;
};

}  // namespace tapeline::feeders
