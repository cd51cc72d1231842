#include "engine/store/frame_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/core.h>

#include "engine/store/steps.hpp"
#include "ipc/bytes.hpp"

namespace tapeline::store {
namespace {

constexpr std::array kind_names{"directory", "manifest", "journal", "snapshot", "alerts", "candles"};

std::string_view name_of(FileKind kind) { return kind_names.at(static_cast<std::size_t>(kind)); }

std::string signature_of(FileKind kind) { return fmt::format("TAPELINE{:.4}", name_of(kind)); }

std::uint64_t checksum_of(std::string_view payload) { return XXH3_64bits(payload.data(), payload.size()); }

[[noreturn]] void throw_write_error(const std::string& what, int code = errno) {
  if (code != ENOSPC && code != EDQUOT && code != EFBIG) throw_system_error(what, code);
  throw DiskFull(what + ": " + std::generic_category().message(code));
}

void sync_descriptor(const Descriptor& file, const Path& path, int (*call)(int)) {
  if (call(file.get()) != 0) {
    const std::string cause = std::generic_category().message(errno);
    // The cache may hold pages that never reached the disk. The next engine must not be misled by them.
    posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
    throw SyncFailed(fmt::format("cannot sync {}: {}", path.string(), cause));
  }
  reach(Step::file_synced);
}

}  // namespace

std::string file_name(FileKind kind, std::uint64_t number) {
  return fmt::format("{}-{:020}", name_of(kind), number);
}

std::optional<NumberedFile> parse_file_name(std::string_view name) {
  const std::size_t dash = name.find('-');
  const auto* const kind = std::ranges::find(kind_names, name.substr(0, dash));
  if (dash == std::string_view::npos || kind == kind_names.end()) return std::nullopt;
  NumberedFile file{static_cast<FileKind>(kind - kind_names.begin()), 0};
  std::from_chars(name.data() + dash + 1, name.data() + name.size(), file.number);
  return name == file_name(file.kind, file.number) ? std::optional(file) : std::nullopt;
}

Damaged::Damaged(const Path& path, std::uint64_t offset, std::string_view cause)
    : Error(fmt::format("{} is corrupt at offset {}: {}", path.string(), offset, cause)) {}

OpenFile open_if_present(const Path& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno != ENOENT) throw_system_error("cannot open " + path.string());
  return file ? std::make_shared<const Descriptor>(std::move(file)) : nullptr;
}

FrameReader::FrameReader(Path path, FileKind kind, OpenFile file)
    : path_(std::move(path)), file_(file ? std::move(file) : open_if_present(path_)) {
  if (!file_) throw MissingFile(path_.string() + " is missing");
  struct stat status {};
  if (fstat(file_->get(), &status) != 0) throw_system_error("cannot examine " + path_.string());
  size_ = status.st_size;

  const std::string signature = signature_of(kind);
  const std::string_view header = size_ >= file_header_bytes ? bytes_at(0, file_header_bytes) : "";
  if (!header.starts_with(signature))
    throw Damaged(path_, 0, fmt::format("it does not start as a {} file does", name_of(kind)));
  const auto version = ipc::ByteReader(&header[signature.size()]).take<std::uint32_t>();
  if (version > format_version) {
    throw Error(fmt::format("{} has format version {}, and this program reads up to {}; use a newer tapeline",
                            path_.string(), version, format_version));
  }
}

std::string_view FrameReader::bytes_at(std::uint64_t offset, std::uint64_t size) {
  constexpr std::uint64_t least_read = 8 << 10;
  require(offset <= size_ && size <= size_ - offset, "the file ends too soon");
  if (offset < buffer_offset_ || offset + size > buffer_offset_ + buffered_) {
    const std::size_t wanted = std::min(std::max(size, least_read), size_ - offset);
    if (buffer_.size() < wanted) buffer_.resize(wanted);
    buffer_offset_ = offset;
    for (buffered_ = 0; buffered_ < size;) {
      const ssize_t got = TEMP_FAILURE_RETRY(pread(file_->get(), &buffer_[buffered_], wanted - buffered_,
                                                   static_cast<off_t>(offset + buffered_)));
      if (got < 0) throw_system_error(fmt::format("cannot read {} at offset {}", path_.string(), offset));
      require(got != 0, "the file ends too soon");
      buffered_ += got;
    }
  }
  return {buffer_.data() + (offset - buffer_offset_), size};
}

std::string_view FrameReader::next_payload() {
  std::uint32_t size = 0;
  std::uint64_t checksum = 0;
  ipc::ByteReader(bytes_at(offset_, frame_header_bytes).data()).get(size, checksum);
  const std::string_view payload = bytes_at(offset_ + frame_header_bytes, size);
  require(checksum_of(payload) == checksum, "the checksum is wrong");
  offset_ += frame_header_bytes + size;
  return payload;
}

void refuse_newer_files(const Path& folder) {
  if (!std::filesystem::exists(folder)) return;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    const auto numbered = parse_file_name(file.path().filename().string());
    try {
      if (numbered) const FrameReader checked(file.path(), numbered->kind);
    } catch (const Damaged&) {
      continue;  // whoever needs the file reports that
    }
  }
}

void close_frame(std::string& bytes, std::size_t start) {
  const auto payload = std::string_view(bytes).substr(start + frame_header_bytes);
  if (payload.size() > UINT32_MAX) throw Error("a frame of over 4 GiB cannot be stored");
  ipc::ByteWriter(&bytes[start]).put(static_cast<std::uint32_t>(payload.size()), checksum_of(payload));
}

FrameWriter::FrameWriter(Path path, FileKind kind)
    : path_(std::move(path)),
      draft_path_(path_.string() + ".draft"),
      file_(open(draft_path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600)) {
  // The umask may have taken away the user's own rights.
  if (!file_ || fchmod(file_.get(), 0600) != 0) throw_write_error("cannot make " + draft_path_.string());
  reach(Step::file_created);
  ArchiveWriter header{signature_of(kind)};
  header.put_raw(&format_version, sizeof format_version);
  append(header.bytes);
}

FrameWriter::~FrameWriter() {
  if (!draft_path_.empty()) unlink(draft_path_.c_str());
}

void FrameWriter::append(std::string_view frames) {
  if (!write_all(file_.get(), std::as_bytes(std::span(frames)))) {
    const int cause = errno;
    if (ftruncate(file_.get(), static_cast<off_t>(size_)) != 0)
      throw SyncFailed("cannot take back a failed write to " + path_.string());
    throw_write_error("cannot write " + path_.string(), cause);
  }
  size_ += frames.size();
  reach(Step::file_written);
}

void FrameWriter::sync() const { sync_descriptor(file_, path_, fdatasync); }

void FrameWriter::publish() {
  // Nothing refers to the file yet, so its owner may simply write it again.
  if (fdatasync(file_.get()) != 0 || rename(draft_path_.c_str(), path_.c_str()) != 0)
    throw_write_error("cannot write " + path_.string());
  draft_path_.clear();
  reach(Step::file_renamed);
  sync_path(path_.parent_path());
}

void sync_path(const Path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw_system_error("cannot open " + path.string());
  sync_descriptor(file, path, fsync);
}

void make_directory(const Path& path) {
  Path made;
  for (const Path& part : std::filesystem::absolute(path)) {
    made /= part;
    if (std::error_code unknown; std::filesystem::is_directory(made, unknown)) continue;
    if (mkdir(made.c_str(), 0700) == 0 && chmod(made.c_str(), 0700) == 0) {
      sync_path(made.parent_path());
    } else if (errno != EEXIST) {
      throw_write_error("cannot make the directory " + made.string());
    } else if (!std::filesystem::is_directory(made)) {
      throw Error(made.string() + " is not a directory, nor a link to one");
    }
  }
}

}  // namespace tapeline::store
