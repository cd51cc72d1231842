#include "feeders/temporary_file.hpp"

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

namespace tapeline::feeders {

Descriptor open_temporary_file() {
  std::error_code error;
  std::string path = std::filesystem::temp_directory_path(error) / "tapeline-XXXXXX";
  errno = error.value();
  Descriptor file(error ? -1 : mkostemp(path.data(), O_CLOEXEC));
  if (file) unlink(path.c_str());
  return file;
}

TemporaryFile::TemporaryFile(std::string purpose)
    : purpose_(std::move(purpose)), file_(open_temporary_file()) {
  if (!file_) fail();
}

void TemporaryFile::append(std::span<const std::byte> bytes) {
  if (!write_all(file_.get(), bytes)) fail();
}

void TemporaryFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  if (pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)) != std::ssize(bytes)) fail();
}

void TemporaryFile::fail() const {
  const int code = errno;
  throw_system_error("cannot " + purpose_ + " in $TMPDIR", code);
}

}  // namespace tapeline::feeders
