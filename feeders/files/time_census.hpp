// A bare number may be an epoch time, a counter, a placeholder or a date. One row cannot show which, but
// most of an input's first rows can.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "feeders/files/time_parser.hpp"

namespace tapeline::feeders {

class TimeCensus {
 public:
  // `parsed` is what the text was read as while the style was unsettled.
  void add(std::string_view text, ParsedTime parsed);

  TimeStyle style() const;
  // Why the times cannot be taken for epoch times. Empty if they can.
  std::string doubt() const;

 private:
  std::size_t dates_ = 0;
  std::size_t epochs_ = 0;
  std::size_t counters_ = 0;
  std::size_t like_dates_ = 0;  // of the epochs and counters
  std::string first_like_date_;
};

}  // namespace tapeline::feeders
