#pragma once

#include <optional>
#include <vector>

#include <absl/functional/function_ref.h>

#include <tapeline/records.hpp>

#include "feeders/temporary_file.hpp"

namespace tapeline::backtest {

// Bars in the order in which they came, on disk once they are many.
class BarSpool {
 public:
  void add(const Bar& bar) {
    if (recent_.size() == bars_per_write) write_recent();
    recent_.push_back(bar);
  }

  void for_each(absl::FunctionRef<void(const Bar&)> visit) const;

 private:
  static constexpr std::size_t bars_per_write = 4096;

  void write_recent();

  std::vector<Bar> recent_;
  std::optional<feeders::TemporaryFile> file_;
  std::size_t writes_ = 0;
};

}  // namespace tapeline::backtest
