// A forwarder's place, on disk:
//
//   tapeline-cursor ENGINE TOPIC EPOCH:SEQ,SEQ HASH_OF_ASSETS CHECKSUM
//
// FILE is replaced whole, by way of FILE.draft, so the lock is on FILE.lock.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <tapeline/subscriber.hpp>

#include "ipc/system.hpp"

namespace tapeline::forward {

class CursorFile {
 public:
  // Makes the folder if need be. Throws Error if another forwarder has the file or it is damaged, and
  // UsageError if it is for another engine, topic or set of assets.
  CursorFile(const std::filesystem::path& path, std::string engine, std::string topic,
             const std::vector<std::string>& assets);

  const std::filesystem::path& path() const { return path_; }
  // Nothing if there is no such file yet.
  const std::optional<Cursor>& saved() const { return saved_; }
  void save(const Cursor& cursor);

 private:
  Cursor read() const;

  std::filesystem::path path_;
  std::string engine_;
  std::string topic_;
  std::string assets_hash_;
  Descriptor lock_;
  std::optional<Cursor> saved_;
};

// KIND-TOPIC-ASSETS-IDENTITY, with the last two as hashes.
std::string default_cursor_name(std::string_view kind, std::string_view topic, std::string_view identity,
                                const std::vector<std::string>& assets);

// The cursors beside this default one, of its kind, topic and assets, that no forwarder is using.
std::vector<std::filesystem::path> idle_cursors_like(const std::filesystem::path& path);

}  // namespace tapeline::forward
