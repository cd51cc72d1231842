#pragma once

#include <cstdint>
#include <optional>

namespace tapeline::store {

// The age at which each kind goes, by its own time. Without one it is kept for ever.
struct Retention {
  std::optional<std::int64_t> trades_ns;
  std::optional<std::int64_t> bars_ns;
  std::optional<std::int64_t> alerts_ns;
  std::optional<std::int64_t> candles_ns;

  bool keeps_all() const { return !trades_ns && !bars_ns && !alerts_ns && !candles_ns; }
};

}  // namespace tapeline::store
