#include "feeders/files/input.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>

#include <fmt/core.h>

#include <tapeline/error.hpp>

#include "feeders/files/backward_chunks.hpp"
#include "feeders/files/survey.hpp"

namespace tapeline::feeders {
namespace {

// BRK.B.csv.gz holds BRK.B.
std::string asset_in_file_name(const std::string& path) {
  constexpr auto extensions = std::to_array<std::string_view>(
      {".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson", ".gz", ".zip", ".zst", ".zstd", ".xz", ".bz2"});
  std::filesystem::path name = std::filesystem::path(path).filename();
  while (std::ranges::count(extensions, normalize_name(name.extension().string())) != 0) name = name.stem();
  return name;
}

}  // namespace

Input::Input(std::string path, const Settings& settings, ChunkPipeline& pipeline, Reporter& reporter)
    : path_(std::move(path)),
      pipeline_(pipeline),
      reporter_(reporter),
      layout_{.settings = &settings,
              .name = display_name(path_),
              .times = settings.times,
              .default_bar_length_ns = settings.options.bar_length_ns.value_or(minute_ns)} {
  auto reader = std::make_unique<ChunkReader>(path_, settings.chunk_bytes);
  is_pipe_ = reader->file().is_pipe();
  progress_.total = reader->file().size_bytes();
  if (!survey_header(*reader, layout_)) {
    reporter.note(layout_, "it is empty");
    ended_ = true;
    return;
  }
  survey_cells(*reader, layout_, reporter);
  choose_default_asset();

  if (!is_pipe_) {
    survey_order(reopen(), pipeline, layout_);
    return;
  }
  surveyed_pipe_ = std::move(reader);
  if (layout_.holds_bars && !settings.options.bar_length_ns) {
    reporter.note(layout_, "bars from a pipe are taken to be 1m long; --bar-length says otherwise");
  }
}

void Input::choose_default_asset() {
  const FileOptions& options = layout_.settings->options;
  layout_.default_asset = options.asset;
  if (layout_.supplies[Field::asset]) {
    if (!options.asset.empty()) reporter_.note(layout_, "its rows name their assets, so --asset is not used");
    return;
  }
  if (options.asset.empty() && options.asset_from_file_name && options.paths.size() == 1 &&
      path_ != standard_input_path) {
    layout_.default_asset = asset_in_file_name(path_);
  }
  if (!is_asset_name(layout_.default_asset)) {
    throw Error(fmt::format(
        "{}: there is no asset column; give --asset NAME, or name the column in --columns", layout_.name));
  }
}

std::unique_ptr<ChunkReader> Input::reopen() const {
  auto reader = std::make_unique<ChunkReader>(path_, layout_.settings->chunk_bytes);
  for (std::uint64_t line = 0; line < layout_.lines_before_rows; ++line) reader->skip_line();
  reader->start_rows(layout_.separator);
  return reader;
}

std::unique_ptr<ChunkSource> Input::open_in_order() {
  if (is_pipe_) return std::move(surveyed_pipe_);
  if (layout_.newest_first) return std::make_unique<BackwardChunks>(reopen());
  return reopen();
}

bool Input::advance() {
  if (!ended_ && !lane_) lane_.emplace(pipeline_, open_in_order(), layout_);
  position_ = 0;
  parsed_ = nullptr;
  while (!ended_) {
    ParsedChunk* const parsed = lane_->next();
    ended_ = parsed == nullptr;
    if (ended_) break;
    progress_.done += parsed->chunk.origin.stored_bytes;
    skipped_messages_ += parsed->skipped_messages;
    for (const BadRow& bad : parsed->bad_rows) reporter_.reject(layout_, parsed->chunk, bad.row, bad.cause);
    reporter_.flush();
    if (parsed->size() == 0) continue;
    parsed_ = parsed;
    parsed->numbering.cover(parsed->assets, layout_);
    return true;
  }
  lane_.reset();
  progress_.done = std::max(progress_.done, progress_.total);
  return false;
}

Batch Input::take(std::size_t count, AssetNames& names) {
  const auto take_from = [&](auto& records) {
    const auto taken = std::span(records).subspan(position_, count);
    for (auto& record : taken) record.asset.index = parsed_->numbering.index_of(record.asset, names);
    position_ += count;
    return taken;
  };
  return layout_.holds_bars ? Batch{.bars = take_from(parsed_->bars)}
                            : Batch{.trades = take_from(parsed_->trades)};
}

void Input::reject(std::size_t position, Outcome cause) {
  reporter_.reject(layout_, parsed_->chunk, parsed_->row(position), describe(cause));
}

}  // namespace tapeline::feeders
