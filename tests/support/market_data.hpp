#pragma once

#include <filesystem>
#include <iostream>
#include <optional>
#include <string>
#include <string_view>

namespace tapeline::testing {

// The path of a public market data file. These are not part of the project, so a test that needs one
// is skipped where it is absent.
inline std::optional<std::string> market_data(std::string_view relative_path) {
  const auto path = std::filesystem::path(TAPELINE_MARKET_DATA) / relative_path;
  if (std::filesystem::exists(path)) return path;
  std::cout << "skipped: no " << path.string() << '\n';
  return std::nullopt;
}

}  // namespace tapeline::testing
