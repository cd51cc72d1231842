#include "feeders/kafka/rejects_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <utility>

namespace tapeline::kafka {

RejectsFile::RejectsFile(std::string path) : path_(std::move(path)) {
  if (path_ == "-") throw UsageError("--rejects needs the name of a file, not -");
  file_ = Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file_) fail();
  // An editor or a crash may have left the last line open.
  const off_t size = lseek(file_.get(), 0, SEEK_END);
  constexpr std::array line_end{std::byte{'\n'}};
  std::byte last{};
  if (size > 0 && pread(file_.get(), &last, 1, size - 1) == 1 && last != line_end[0]) append(line_end);
}

void RejectsFile::add(std::string_view line) {
  if (!waiting_) waiting_.emplace("hold the rejected messages");
  waiting_->append(std::as_bytes(std::span(line)));
  waiting_bytes_ += line.size();
}

void RejectsFile::store() {
  if (!waiting_) return;
  std::array<std::byte, 65'536> buffer;
  for (std::uint64_t offset = 0; offset < waiting_bytes_; offset += buffer.size()) {
    const auto part =
        std::span(buffer).first(std::min<std::uint64_t>(buffer.size(), waiting_bytes_ - offset));
    waiting_->read(offset, part);
    append(part);
  }
  if (fdatasync(file_.get()) != 0 && errno != EINVAL) fail();  // a pipe or a terminal has nothing to sync
  waiting_.reset();
  waiting_bytes_ = 0;
}

void RejectsFile::append(std::span<const std::byte> bytes) {
  if (!write_all(file_.get(), bytes)) fail();
}

void RejectsFile::fail() const {
  throw_system_error(path_ + ": cannot write the rejected messages (--rejects)");
}

}  // namespace tapeline::kafka
