// What all stored files have in common.
//
//   file    | "TAPELINE" | kind:4 | version:4 | frame | frame | ...
//   frame   | size:4 | XXH3 of the payload:8 | payload |
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "ipc/archive.hpp"
#include "ipc/system.hpp"

namespace tapeline::store {

using Path = std::filesystem::path;

// Raise it with any change to what is stored, and go on reading the earlier ones.
inline constexpr std::uint32_t format_version = 1;

inline constexpr std::size_t file_header_bytes = 16;
inline constexpr std::size_t frame_header_bytes = 12;

enum class FileKind { directory, manifest, journal, snapshot, alerts, candles };

// Such as "journal-00000000000000000042", so that names sort as their numbers do.
std::string file_name(FileKind kind, std::uint64_t number);

struct NumberedFile {
  FileKind kind;
  std::uint64_t number;
};
std::optional<NumberedFile> parse_file_name(std::string_view name);

// Told of whatever is lost or passed over.
using Warn = std::function<void(const std::string&)>;

class Damaged : public Error {
 public:
  Damaged(const Path& path, std::uint64_t offset, std::string_view cause);
};

class MissingFile : public Error {
 public:
  using Error::Error;
};

// Housekeeping reports a bad file, leaves it as it is, and goes on with the others.
template <class Work>
void unless_damaged(const Warn& warn, Work work) {
  try {
    work();
  } catch (const Damaged& damage) {
    warn(damage.what());
  } catch (const MissingFile& missing) {
    warn(missing.what());
  }
}

// Stays readable after the file has been removed. Null if there is no such file.
using OpenFile = std::shared_ptr<const Descriptor>;
OpenFile open_if_present(const Path& path);

class FrameReader {
 public:
  // Throws MissingFile, Damaged, or Error if the format is newer than this program.
  FrameReader(Path path, FileKind kind, OpenFile file = nullptr);

  bool at_end() const { return offset_ >= size_; }
  std::uint64_t offset() const { return offset_; }
  std::uint64_t size() const { return size_; }
  void seek(std::uint64_t offset) { offset_ = offset; }

  // Calls decode(payload) for the next frame. Throws Damaged, also in place of Malformed.
  template <class Decode>
  auto read(Decode decode) {
    const std::uint64_t start = offset_;
    try {
      return decode(next_payload());
    } catch (const Malformed& error) {
      throw Damaged(path_, start, error.what());
    }
  }

  template <class Value>
  Value read() {
    return read(from_bytes<Value>);
  }

  // Unchecked, and good until the next call.
  std::string_view bytes_at(std::uint64_t offset, std::uint64_t size);

 private:
  std::string_view next_payload();

  Path path_;
  OpenFile file_;
  std::uint64_t size_ = 0;
  std::uint64_t offset_ = file_header_bytes;
  std::uint64_t buffer_offset_ = 0;
  std::size_t buffered_ = 0;
  std::string buffer_;
};

// Throws Error if any file in the folder, needed now or not, has a newer format.
void refuse_newer_files(const Path& folder);

// Appends a frame to `out`, whose payload is what fill(out) puts there.
void close_frame(std::string& bytes, std::size_t start);
template <class Fill>
void add_frame(ArchiveWriter& out, Fill fill) {
  const std::size_t start = out.bytes.size();
  out.bytes.append(frame_header_bytes, '\0');
  fill(out);
  close_frame(out.bytes, start);
}

template <class... Values>
std::string frame_of(const Values&... values) {
  ArchiveWriter out;
  add_frame(out, [&](ArchiveWriter& payload) { payload.put(values...); });
  return std::move(out.bytes);
}

// Writes a new file, private to the user. It has its name, in place of any file of that name, only once
// publish() has put it on disk.
class FrameWriter {
 public:
  FrameWriter(Path path, FileKind kind);
  FrameWriter(const FrameWriter&) = delete;
  FrameWriter& operator=(const FrameWriter&) = delete;
  ~FrameWriter();

  // Writes all of it or, when it throws, none.
  void append(std::string_view frames);
  // For any thread.
  void sync() const;
  void publish();

  std::uint64_t size() const { return size_; }

 private:
  Path path_;
  Path draft_path_;  // empty once published
  Descriptor file_;
  std::uint64_t size_ = 0;
};

class DiskFull : public Error {
 public:
  using Error::Error;
};

// After this, the system may have dropped what was written, so trying again would prove nothing.
class SyncFailed : public Error {
 public:
  using Error::Error;
};

// For a file or a directory.
void sync_path(const Path& path);
// Private to the user, unless it exists already.
void make_directory(const Path& path);

template <class Value>
void write_file(const Path& path, FileKind kind, const Value& value) {
  FrameWriter file(path, kind);
  file.append(frame_of(value));
  file.publish();
}

}  // namespace tapeline::store
