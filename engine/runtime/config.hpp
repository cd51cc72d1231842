// Settings from a TOML file and from the command line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include "engine/store/retention.hpp"
#include "engine/views/settings.hpp"
#include "ipc/layout.hpp"
#include "ipc/record_checks.hpp"

namespace tapeline::runtime {

struct Config {
  views::Settings views = views::Settings::defaults();
  std::int64_t max_future_ns = default_max_future_ns;
  std::int64_t sync_interval_ns = 100 * millisecond_ns;
  store::Retention retention;
  // A replay of this many rows takes a fraction of a second. It has no key in the file.
  std::uint64_t rows_per_snapshot = 3'000'000;

  ipc::ViewSummary summary() const;
};

// A setting's text by its key in the file, such as {"min_days", "5"}. Intervals are joined by commas.
using Shortcuts = std::map<std::string, std::string>;

// With no path, it starts from the three default views. A shortcut then applies to every view that has
// that setting, though an asset's own value still wins. Throws UsageError, with the file's line.
Config load_config(const std::string& path, const Shortcuts& shortcuts);

// $XDG_STATE_HOME/tapeline/NAME.
std::filesystem::path default_data_directory(const std::string& engine);

}  // namespace tapeline::runtime
