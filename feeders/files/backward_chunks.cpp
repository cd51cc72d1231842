#include "feeders/files/backward_chunks.hpp"

#include <fcntl.h>

#include <tapeline/error.hpp>

#include "feeders/temporary_file.hpp"

namespace tapeline::feeders {

BackwardChunks::BackwardChunks(std::unique_ptr<ChunkReader> forward) : name_(forward->file().name()) {
  const bool spills = !forward->is_quick();
  const std::string failure =
      name_ + (spills ? ": cannot unpack it into $TMPDIR to read it backwards" : ": cannot open it");
  text_ =
      spills ? open_temporary_file() : Descriptor(::fcntl(forward->file().descriptor(), F_DUPFD_CLOEXEC, 0));
  if (!text_) throw_system_error(failure);

  std::uint64_t spilled_bytes = 0;
  for (Chunk chunk; forward->read(chunk);) {
    extents_.push_back({chunk.origin, spills ? spilled_bytes : chunk.origin.offset, chunk.text().size()});
    if (!spills) continue;
    if (!write_all(text_.get(), std::as_bytes(std::span(chunk.text())))) throw_system_error(failure);
    spilled_bytes += chunk.text().size();
  }
}

bool BackwardChunks::read(Chunk& chunk) {
  if (extents_.empty()) return false;
  const Extent extent = extents_.back();
  extents_.pop_back();

  chunk.resize(0);
  const std::span<char> room = chunk.room(extent.size_bytes);
  room.back() = '\n';  // which the file's last line may lack
  const ssize_t size = ::pread(text_.get(), room.data(), room.size(), static_cast<off_t>(extent.offset));
  if (size < 0) throw_system_error(name_ + ": cannot read it");
  if (static_cast<std::size_t>(size) + 1 < room.size()) throw Error(name_ + ": it shrank while it was read");
  chunk.resize(room.size());
  chunk.origin = extent.origin;
  return true;
}

}  // namespace tapeline::feeders
