// A bare number may be an epoch time, a counter, a placeholder or a date, and a date may have its day or its
// month first. One row cannot show which, but an input's first rows can.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "feeders/files/layout.hpp"

namespace tapeline::feeders {

class TimeCensus {
 public:
  static constexpr std::size_t usual_rows = 200;

  // Puts the row's place before a cause.
  using Locate = absl::FunctionRef<std::string(std::string_view)>;

  // For a row that is not unreadable. `parsed` is what it was read as before anything was settled.
  void add(std::string_view date, std::string_view time, ParsedTime parsed, const Layout& layout, Locate at);

  std::size_t rows() const { return rows_; }
  // What a later row may still settle. Empty if there is nothing.
  std::string_view ambiguity() const;
  // Settles the layout's rules for times. Throws Error if the rows do not.
  void conclude(Layout& layout) const;

 private:
  void count(std::string_view text, ParsedTime parsed);
  TimeStyle style() const;

  std::size_t rows_ = 0;
  std::size_t dates_ = 0;
  std::size_t epochs_ = 0;
  std::size_t counters_ = 0;
  std::size_t like_dates_ = 0;  // of the epochs and counters

  // Examples, for messages. Empty until one is seen.
  std::string first_like_date_;
  std::string day_first_;
  std::string month_first_;
  std::string day_number_;
  std::string ambiguous_date_;
};

}  // namespace tapeline::feeders
