#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ipc/record_checks.hpp"

namespace tapeline::feeders {

struct FileOptions {
  std::vector<std::string> paths;  // "-" is standard input

  // The flags of these names.
  std::string columns;
  std::string asset;
  std::string input_tz = "UTC";
  std::string time_format;
  std::string decimal;  // "point" or "comma"; empty lets the numbers show which
  std::string rejects_path;
  std::optional<std::int64_t> bar_length_ns;
  bool signed_amounts = false;
  bool again = false;

  bool asset_from_file_name = false;  // applies to a single file
  bool published = false;             // see TimeLimits
  std::int64_t max_future_ns = default_max_future_ns;

  // The instant that a bare date stands for; without it, midnight in `input_tz`. The parsing threads
  // call it, one at a time.
  std::function<std::int64_t(std::int64_t days_since_1970)> start_of_date;

  // What Producer::resume_position() says of a source. With it, the records of files carry positions, and
  // those that were fed before are skipped.
  std::function<std::uint64_t(std::uint64_t key)> resume_position;

  // Gets notes, and "file:line: cause" for the first few bad rows, on the thread that calls next().
  std::function<void(std::string_view)> report;
};

// What any of the inputs supplies. The closes and volumes of bars count as prices and amounts.
struct FileContents {
  bool prices = false;
  bool amounts = false;
  bool bars = false;
  bool trades = false;
};

}  // namespace tapeline::feeders
