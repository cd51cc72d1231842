#include "feeders/files/input_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>

#include <fmt/core.h>

#include <tapeline/error.hpp>

namespace tapeline::feeders {

std::string display_name(const std::string& path) { return path == standard_input_path ? "stdin" : path; }

void check_readable(const std::string& path) {
  if (path == standard_input_path) return;
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0 || ::faccessat(AT_FDCWD, path.c_str(), R_OK, AT_EACCESS) != 0) {
    throw_system_error(path + ": cannot open it");
  }
  if (S_ISDIR(status.st_mode)) throw_system_error(path + ": cannot read it", EISDIR);
}

InputFile::InputFile(const std::string& path)
    : name_(display_name(path)),
      descriptor_(path == standard_input_path ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                              : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat status {};
  if (!descriptor_ || ::fstat(descriptor(), &status) != 0) throw_system_error(name_ + ": cannot open it");
  if (S_ISREG(status.st_mode) && path != standard_input_path) {
    size_bytes_ = status.st_size;
  } else {
    interruption_ = Descriptor(::eventfd(0, EFD_CLOEXEC));
    if (!interruption_) throw_system_error(name_ + ": cannot open it");
  }
}

std::size_t InputFile::read(std::span<char> buffer) {
  const std::size_t size =
      peeked_.empty() ? read_descriptor(buffer) : peeked_.copy(buffer.data(), buffer.size());
  peeked_.erase(0, size);
  bytes_read_ += size;
  return size;
}

bool InputFile::starts_with(std::string_view prefix) {
  while (peeked_.size() < prefix.size() && prefix.starts_with(peeked_)) {
    std::array<char, 4096> buffer;
    const std::size_t size = read_descriptor(buffer);
    if (size == 0) break;
    peeked_.append(buffer.data(), size);
  }
  return peeked_.starts_with(prefix);
}

void InputFile::interrupt() {
  if (interruption_) ::eventfd_write(interruption_.get(), 1);
}

std::size_t InputFile::read_descriptor(std::span<char> buffer) {
  while (!ended_) {
    if (is_pipe()) wait_until_readable();
    const ssize_t size = ::read(descriptor(), buffer.data(), buffer.size());
    if (size > 0) return size;
    if (size < 0 && errno != EINTR && errno != EAGAIN) throw_system_error(name_ + ": cannot read it");
    ended_ = size == 0;
  }
  return 0;
}

void InputFile::wait_until_readable() {
  std::array<pollfd, 2> watched{{{descriptor(), POLLIN}, {interruption_.get(), POLLIN}}};
  while (::poll(watched.data(), watched.size(), -1) < 0) {
    if (errno != EINTR) throw_system_error(name_ + ": cannot wait for it");
  }
  if (watched[1].revents != 0) throw Error(fmt::format("{}: reading was interrupted", name_));
}

}  // namespace tapeline::feeders
