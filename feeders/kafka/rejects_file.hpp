// The file of --rejects. It is appended to, since a message is not read again once its offset has moved.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "feeders/temporary_file.hpp"

namespace tapeline::kafka {

class RejectsFile {
 public:
  // This and the others throw Error if a file cannot be written.
  explicit RejectsFile(std::string path);

  // Lines wait for store(), because a run that moves no offset must not keep what the next reads again.
  void add(std::string_view line);
  // Returns once they are on disk.
  void store();

 private:
  void append(std::span<const std::byte> bytes);
  [[noreturn]] void fail() const;

  std::string path_;
  Descriptor file_;
  std::optional<feeders::TemporaryFile> waiting_;
  std::uint64_t waiting_bytes_ = 0;
};

}  // namespace tapeline::kafka
