#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "ipc/system.hpp"

namespace tapeline::feeders {

// A file in $TMPDIR that has no name, so that nothing is left behind. On failure it is not open, and errno
// says why.
Descriptor open_temporary_file();

// Such a file, whose failures throw.
class TemporaryFile {
 public:
  // `purpose` completes "cannot ..." in errors.
  explicit TemporaryFile(std::string purpose);

  void append(std::span<const std::byte> bytes);
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

 private:
  [[noreturn]] void fail() const;

  std::string purpose_;
  Descriptor file_;
};

}  // namespace tapeline::feeders
