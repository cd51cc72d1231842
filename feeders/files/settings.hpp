#pragma once

#include <cstddef>
#include <string_view>

#include "feeders/files/fields.hpp"
#include "feeders/files/file_options.hpp"
#include "feeders/files/time_parser.hpp"

namespace tapeline::feeders {

// The options, checked and parsed. All inputs share them.
struct Settings {
  // Throws UsageError.
  explicit Settings(FileOptions given);
  Settings(const Settings&) = delete;
  Settings& operator=(const Settings&) = delete;

  FileOptions options;
  ColumnChoice columns;
  TimeRules times;
  std::size_t chunk_bytes = 0;
};

bool is_asset_name(std::string_view name);

}  // namespace tapeline::feeders
