// Reads trades and bars from CSV and JSON Lines, as docs/files.md describes. Each input passes through:
//
//   ByteStream --> ChunkReader --> CSV or JSON rows --> RecordBuilder --> merge by time
//   decompresses   cuts at a       finds the cells      converts and      numbers the assets,
//                  row's end                            checks them       reports bad rows
//   `------------- ChunkPipeline: several chunks at once -----------'     the caller's thread
//
// A survey of the first rows fixes the Layout beforehand, so that each chunk can be parsed on its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "feeders/files/file_options.hpp"
#include "feeders/files/resumption.hpp"
#include "feeders/source.hpp"

namespace tapeline::feeders {

class FileSource final : public Source {
 public:
  // Throws UsageError for wrong options, and Error for a path that cannot be read. No input is opened
  // before next().
  explicit FileSource(FileOptions options);
  ~FileSource() override;

  // Throws Error for input that is unreadable, ambiguous or over a limit. Assets are numbered in the
  // order in which the batches first hold them.
  Batch next() override;
  std::string_view asset_name(std::uint32_t index) const override;
  void reject(std::size_t index, Outcome cause) override;
  Progress progress() const override;  // in bytes as stored

  // These two are known once next() has returned for the first time.
  FileContents contents() const;
  const std::vector<Resumption>& resumptions() const;
  // Bad rows, and records passed to reject().
  std::uint64_t rejected_rows() const;
  // JSON messages that are neither trades nor bars.
  std::uint64_t skipped_messages() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tapeline::feeders
