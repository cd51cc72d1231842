#include "feeders/files/settings.hpp"

#include <simdjson.h>

#include <algorithm>
#include <memory>
#include <mutex>

#include <fmt/core.h>

#include <tapeline/error.hpp>

#include "feeders/files/input_file.hpp"
#include "feeders/files/text.hpp"
#include "feeders/files/time_format.hpp"

namespace tapeline::feeders {
namespace {

void require(bool holds, const std::string& message) {
  if (!holds) throw UsageError(message);
}

// A chunk and its records should fit in a core's cache. Each input of a merge holds a few at a time.
std::size_t chunk_bytes_for(std::size_t input_count) {
  return std::clamp<std::size_t>((4 << 20) / input_count, 8 << 10, 256 << 10);
}

}  // namespace

bool is_asset_name(std::string_view name) {
  return !name.empty() && name.size() <= max_asset_bytes && simdjson::validate_utf8(name.data(), name.size());
}

Settings::Settings(FileOptions given) : options(std::move(given)), columns(parse_columns(options.columns)) {
  require(!options.paths.empty(), "name a file to read, or - for standard input");
  require(std::ranges::count(options.paths, standard_input_path) <= 1, "standard input (-) is named twice");
  require(options.asset.empty() || is_asset_name(options.asset),
          fmt::format("--asset must be UTF-8 of at most {} bytes", max_asset_bytes));
  require(options.decimal.empty() || options.decimal == "point" || options.decimal == "comma",
          fmt::format("--decimal is point or comma, not {}", excerpt(options.decimal)));
  require(check(Bar{.length_ns = options.bar_length_ns.value_or(minute_ns)}, {}) == Outcome::applied,
          "--bar-length must be between 1ms and 366d");
  require(options.time_format.empty() || has_directive(options.time_format, "YyFDcxs"),
          fmt::format("--time-format {} has no year; it is strptime's, such as '%d/%m/%Y %H:%M:%S'",
                      excerpt(options.time_format)));
  // Abseil reads these and then ignores them.
  require(!has_directive(options.time_format, "jCGgV"),
          "--time-format does not take %j, %C, %G, %g or %V; the date needs a year, a month and a day");
  require(!options.input_tz.empty() && absl::LoadTimeZone(options.input_tz, &times.zone),
          fmt::format("--input-tz {} is not a time zone; use a name such as UTC or America/New_York",
                      excerpt(options.input_tz)));

  times.format = options.time_format;
  if (options.start_of_date) {
    times.start_of_date = [this, mutex = std::make_shared<std::mutex>()](std::int64_t days) {
      const std::scoped_lock lock(*mutex);
      return options.start_of_date(days);
    };
  }
  chunk_bytes = chunk_bytes_for(options.paths.size());
}

}  // namespace tapeline::feeders
