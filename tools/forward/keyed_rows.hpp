// Results as JSON Lines: `epoch`, and then the fields that `watch` shows.
//
// The epoch is a string of digits. It is a name of 64 bits, and jq and JavaScript keep only 53 of a number.
#pragma once

#include <string_view>

#include "tools/forward/destination.hpp"
#include "tools/output/row_writer.hpp"

namespace tapeline::forward {

class KeyedRows {
 public:
  KeyedRows();

  // Each returns the new object, without its newline. That is good until the next call.
  std::string_view add(Keyed<Alert> alert);
  std::string_view add(Keyed<Candle> candle);

  std::string_view text() const { return text_.view(); }
  void clear() { text_.clear(); }

 private:
  template <class Result>
  std::string_view add_result(Keyed<Result> keyed);

  output::RowWriter fields_;
  output::TextBuffer text_;
  std::uint64_t epoch_ = 0;
  std::string opening_;  // of a row of that epoch
};

}  // namespace tapeline::forward
