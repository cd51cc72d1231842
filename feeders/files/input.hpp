#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "feeders/files/asset_names.hpp"
#include "feeders/files/chunk_reader.hpp"
#include "feeders/files/pipeline.hpp"
#include "feeders/files/positions.hpp"
#include "feeders/files/reporter.hpp"
#include "feeders/source.hpp"

namespace tapeline::feeders {

// One file or pipe, and the place that reading has reached in it. A file is closed after its survey and
// opened again when its first time comes up, so a year of daily files is open one at a time.
class Input {
 public:
  // Surveys it.
  Input(std::string path, const Settings& settings, ChunkPipeline& pipeline, Reporter& reporter);

  // These four are for a file, before the first advance().
  // Shows its chunks in order for as long as `visit` returns true, and reports nothing.
  void scan(const std::function<bool(const ParsedChunk&)>& visit);
  // Gives its records positions under `key`, and skips those that were fed.
  void resume(std::uint64_t key, Prefix fed);
  void keep_bad_rows();
  void leave_out();

  // Of a chunk's last record, with which the prefix ends.
  std::uint64_t position_after(const Prefix& prefix, const ParsedChunk& parsed) const;

  // Moves to the next chunk that holds a record, reporting bad rows on the way. False at the end.
  bool advance(const AssetNames& names);

  // In the current chunk.
  std::size_t position() const { return position_; }
  std::size_t remaining() const { return parsed_ != nullptr ? parsed_->size() - position_ : 0; }
  std::int64_t time_ns(std::size_t ahead) const { return parsed_->time_ns(position_ + ahead); }

  // The next records, in place, with their assets numbered as in `names`.
  Batch take(std::size_t count, AssetNames& names);
  void reject(std::size_t position, Outcome cause);

  const Layout& layout() const { return layout_; }
  std::uint64_t skipped_messages() const { return skipped_messages_; }
  Progress progress() const { return progress_; }
  bool is_pipe() const { return is_pipe_; }
  std::uint64_t key() const { return key_; }

 private:
  void choose_default_asset();
  std::unique_ptr<ChunkReader> reopen() const;
  std::unique_ptr<ChunkSource> open_in_order();
  std::size_t skip_fed(const ParsedChunk& parsed);
  void report_bad_rows(const ParsedChunk& parsed, std::size_t skipped);
  void give_positions(ParsedChunk& parsed, std::size_t skipped);
  [[noreturn]] void throw_changed() const;
  bool is_skipping() const { return read_.count() < fed_.count(); }

  std::string path_;
  ChunkPipeline& pipeline_;
  Reporter& reporter_;
  Layout layout_;
  bool is_pipe_ = false;
  bool ended_ = false;
  std::unique_ptr<ChunkReader> surveyed_pipe_;
  std::optional<ChunkPipeline::Lane> lane_;

  ParsedChunk* parsed_ = nullptr;
  std::size_t position_ = 0;
  std::uint64_t skipped_messages_ = 0;
  Progress progress_;

  std::uint64_t key_ = 0;  // 0 if its records have no positions
  Prefix fed_;
  Prefix read_;
};

}  // namespace tapeline::feeders
