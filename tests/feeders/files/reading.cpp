#include "tests/feeders/files/reading.hpp"

#include <archive.h>

#include <absl/time/time.h>
#include <archive_entry.h>
#include <fmt/core.h>

namespace tapeline::testing {

std::string utc(std::int64_t time_ns) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E*S", absl::FromUnixNanos(time_ns), absl::UTCTimeZone());
}

Lines describe(const feeders::Batch& batch, const feeders::Source& source) {
  const auto number = [](std::optional<double> value) { return value ? fmt::format("{}", *value) : "-"; };
  Lines lines;
  for (const Trade& trade : batch.trades) {
    std::string& line = lines.emplace_back(fmt::format("{} {} {} {}", utc(trade.time_ns),
                                                       source.asset_name(trade.asset.index),
                                                       number(trade.price), number(trade.amount)));
    if (!trade.user_id.empty()) line += fmt::format(" [{}]", trade.user_id);
    if (trade.trade_id) line += fmt::format(" #{}", *trade.trade_id);
  }
  for (const Bar& bar : batch.bars) {
    lines.push_back(fmt::format("{} {} {} {} {} {} {} {}", utc(bar.time_ns),
                                source.asset_name(bar.asset.index),
                                absl::FormatDuration(absl::Nanoseconds(bar.length_ns)), bar.open, bar.high,
                                bar.low, bar.close, bar.volume));
  }
  return lines;
}

Reading read_all(feeders::FileOptions options) {
  Reading reading;
  const std::string directory = options.paths.at(0).substr(0, options.paths[0].rfind('/') + 1);
  options.report = [&](std::string_view message) {
    reading.reports.emplace_back(message.substr(message.starts_with(directory) ? directory.size() : 0));
  };
  feeders::FileSource source(std::move(options));
  for (feeders::Batch batch = source.next(); !batch.empty(); batch = source.next()) {
    for (std::string& line : describe(batch, source)) reading.records.push_back(std::move(line));
  }
  reading.rejected_rows = source.rejected_rows();
  reading.skipped_messages = source.skipped_messages();
  reading.contents = source.contents();
  reading.progress = source.progress();
  return reading;
}

Reading read_text(std::string_view text, feeders::FileOptions options) {
  const ScratchDirectory scratch;
  options.paths = {scratch.write("in.csv", text)};
  options.asset_from_file_name = true;
  return read_all(std::move(options));
}

std::string compress(std::string_view format, const std::vector<std::pair<std::string, std::string>>& files) {
  std::string bytes(4 << 20, '\0');
  std::size_t size = 0;
  archive* const writer = archive_write_new();
  archive_write_set_format_by_name(writer, format == "zip" ? "zip" : "raw");
  if (format != "zip") archive_write_add_filter_by_name(writer, std::string(format).c_str());
  archive_write_set_options(writer, "compression-level=1");
  archive_write_set_bytes_in_last_block(writer, 1);
  REQUIRE(archive_write_open_memory(writer, bytes.data(), bytes.size(), &size) == ARCHIVE_OK);
  for (const auto& [name, content] : files) {
    archive_entry* const entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, name.ends_with('/') ? AE_IFDIR : AE_IFREG);
    archive_write_header(writer, entry);
    archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  REQUIRE(archive_write_free(writer) == ARCHIVE_OK);
  return bytes.substr(0, size);
}

std::string numbered_rows(std::int64_t count, std::int64_t step_ms, std::string_view asset) {
  std::string text = "time,asset,price,amount\n";
  for (std::int64_t row = 0; row < count; ++row) {
    text += fmt::format("{},{},{},1\n", 1'700'000'000'000 + row * step_ms, asset, row);
  }
  return text;
}

}  // namespace tapeline::testing
