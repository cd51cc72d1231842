#include "feeders/files/backward_chunks.hpp"

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

#include <tapeline/error.hpp>

namespace tapeline::feeders {
namespace {

constexpr std::string_view spilling = "unpack it into $TMPDIR to read it backwards";

int open_unlinked_file() {
  std::error_code error;
  const auto directory = std::filesystem::temp_directory_path(error);
  if (error) return -1;
  std::string path = directory / "tapeline-XXXXXX";
  const int descriptor = ::mkostemp(path.data(), O_CLOEXEC);
  if (descriptor >= 0) ::unlink(path.c_str());
  return descriptor;
}

bool write_at(int descriptor, std::string_view text, std::uint64_t offset) {
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t size =
        ::pwrite(descriptor, text.data() + done, text.size() - done, static_cast<off_t>(offset + done));
    if (size < 0) return false;
    done += size;
  }
  return true;
}

}  // namespace

BackwardChunks::BackwardChunks(std::unique_ptr<ChunkReader> forward)
    : name_(forward->file().name()),
      text_(forward->is_quick() ? ::fcntl(forward->file().descriptor(), F_DUPFD_CLOEXEC, 0)
                                : open_unlinked_file()) {
  if (text_.get() < 0) throw_system_error(name_, forward->is_quick() ? "open it" : spilling);
  for (Chunk chunk; forward->read(chunk);) {
    extents_.push_back({chunk.origin, chunk.text().size()});
    if (!forward->is_quick() && !write_at(text_.get(), chunk.text(), chunk.origin.offset)) {
      throw_system_error(name_, spilling);
    }
  }
}

bool BackwardChunks::read(Chunk& chunk) {
  if (extents_.empty()) return false;
  const Extent extent = extents_.back();
  extents_.pop_back();

  chunk.resize(0);
  const std::span<char> room = chunk.room(extent.size_bytes);
  room.back() = '\n';  // which the file's last line may lack
  const ssize_t size =
      ::pread(text_.get(), room.data(), room.size(), static_cast<off_t>(extent.origin.offset));
  if (size < 0) throw_system_error(name_, "read it");
  if (static_cast<std::size_t>(size) + 1 < room.size()) throw Error(name_ + ": it shrank while it was read");
  chunk.resize(room.size());
  chunk.origin = extent.origin;
  return true;
}

}  // namespace tapeline::feeders
