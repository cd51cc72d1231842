// A file, a pipe or standard input, as it is stored.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "feeders/files/byte_stream.hpp"
#include "ipc/system.hpp"

namespace tapeline::feeders {

inline constexpr std::string_view standard_input_path = "-";

// Throws Error unless the path can be read. Does not open it, which a pipe's writer would notice.
void check_readable(const std::string& path);

// What messages call an input.
std::string display_name(const std::string& path);

class InputFile final : public ByteStream {
 public:
  explicit InputFile(const std::string& path);

  std::size_t read(std::span<char> buffer) override;

  // Leaves the first bytes to be read again. Waits only while they could still turn out to be `prefix`.
  bool starts_with(std::string_view prefix);

  // Makes a read that waits on a pipe, now or later, throw. Any thread may call it.
  void interrupt();

  const std::string& name() const { return name_; }
  int descriptor() const { return descriptor_.get(); }
  // It can be read only once, and the rest of it may not exist yet.
  bool is_pipe() const { return static_cast<bool>(interruption_); }
  std::uint64_t size_bytes() const { return size_bytes_; }
  std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  std::size_t read_descriptor(std::span<char> buffer);
  void wait_until_readable();

  std::string name_;
  Descriptor descriptor_;
  Descriptor interruption_;  // only of a pipe
  std::string peeked_;
  bool ended_ = false;  // a terminal reports its end only once
  std::uint64_t size_bytes_ = 0;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace tapeline::feeders
