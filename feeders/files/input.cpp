#include "feeders/files/input.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>

#include <fmt/core.h>

#include <tapeline/error.hpp>

#include "feeders/files/backward_chunks.hpp"
#include "feeders/files/survey.hpp"
#include "ipc/cache.hpp"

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
    layout_.has_positions = static_cast<bool>(settings.options.resume_position);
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

void Input::scan(const std::function<bool(const ParsedChunk&)>& visit) {
  for (ChunkPipeline::Lane lane(pipeline_, open_in_order(), layout_);
       const ParsedChunk* parsed = lane.next();) {
    if (!visit(*parsed)) break;
  }
}

void Input::resume(std::uint64_t key, Prefix fed) {
  key_ = key;
  fed_ = fed;
}

void Input::keep_bad_rows() {
  if (!reporter_.keeps_rows()) return;
  scan([&](const ParsedChunk& parsed) {
    for (const BadRow& bad : parsed.bad_rows) reporter_.keep(layout_, bad.row);
    return true;
  });
}

void Input::leave_out() {
  ended_ = true;
  progress_ = {};
}

// A bar that was cut short is simply replaced, and JSON that was is a bad row.
std::uint64_t Input::position_after(const Prefix& prefix, const ParsedChunk& parsed) const {
  const bool may_be_cut = parsed.chunk.origin.lacked_line_end && !layout_.holds_bars && !layout_.is_json();
  return may_be_cut ? prefix.unfinished_position(parsed.time_ns(parsed.size() - 1)) : prefix.position();
}

bool Input::advance(const AssetNames& names) {
  if (parsed_ != nullptr) parsed_->prepare_for_reuse(names);
  if (!ended_ && !lane_) lane_.emplace(pipeline_, open_in_order(), layout_);
  position_ = 0;
  parsed_ = nullptr;
  while (!ended_) {
    ParsedChunk* const parsed = lane_->next();
    ended_ = parsed == nullptr;
    if (ended_) break;
    progress_.done += parsed->chunk.origin.stored_bytes;
    const std::size_t skipped = skip_fed(*parsed);
    if (!is_skipping()) skipped_messages_ += parsed->skipped_messages;
    report_bad_rows(*parsed, skipped);
    if (parsed->size() == skipped) continue;
    if (key_ != 0) give_positions(*parsed, skipped);
    parsed_ = parsed;
    position_ = skipped;
    parsed->numbering.cover(parsed->assets, layout_);
    return true;
  }
  if (is_skipping()) throw_changed();
  lane_.reset();
  progress_.done = std::max(progress_.done, progress_.total);
  return false;
}

// Returns how many of the chunk's records were fed before.
std::size_t Input::skip_fed(const ParsedChunk& parsed) {
  std::size_t count = 0;
  while (is_skipping() && count < parsed.size()) read_.add(parsed.digests[count++]);
  if (read_.count() == fed_.count() && read_ != fed_) throw_changed();
  return count;
}

// Those among the skipped records were reported when these were fed. They are still kept, because the file
// of rejects has been emptied.
void Input::report_bad_rows(const ParsedChunk& parsed, std::size_t skipped) {
  const auto is_skipped = [&](std::string_view row) {
    if (is_skipping()) return true;
    return skipped != 0 && (row.data() < parsed.row(skipped - 1).data()) != layout_.newest_first;
  };
  for (const BadRow& bad : parsed.bad_rows) {
    if (is_skipped(bad.row)) {
      reporter_.keep(layout_, bad.row);
    } else {
      reporter_.reject(layout_, parsed.chunk, bad.row, bad.cause);
    }
  }
  reporter_.flush();
}

void Input::give_positions(ParsedChunk& parsed, std::size_t skipped) {
  const auto give_to = [&](auto& records) {
    Prefix prefix = read_;  // a copy can stay in registers
    for (std::size_t index = skipped; index < records.size(); ++index) {
      prefix.add(parsed.digests[index]);
      records[index].position = prefix.position();
    }
    records.back().position = position_after(prefix, parsed);
    read_ = prefix;
  };
  layout_.holds_bars ? give_to(parsed.bars) : give_to(parsed.trades);
}

void Input::throw_changed() const {
  throw Error(fmt::format("{}: it was rewritten while it was being resumed", layout_.name));
}

Batch Input::take(std::size_t count, AssetNames& names) {
  const auto take_from = [&](auto& records) {
    const auto taken = std::span(records).subspan(position_, count);
    // In a merge of many inputs, the next records are seldom in the cache when their turn comes.
    for (std::size_t line = 1; line <= 3; ++line) prefetch_at(taken.data() + count, line * cache_line_bytes);
    if (!parsed_->numbering.changes_nothing()) {
      for (auto& record : taken) record.asset.index = parsed_->numbering.index_of(record.asset, names);
    }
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
