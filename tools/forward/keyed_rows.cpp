#include "tools/forward/keyed_rows.hpp"

#include "tools/output/result_rows.hpp"

namespace tapeline::forward {

// JSON Lines has no heading, so one writer serves for any kind of row.
KeyedRows::KeyedRows() : fields_(output::Format::jsonl, Candle{}) {}

template <class Result>
std::string_view KeyedRows::add_result(Keyed<Result> keyed) {
  if (opening_.empty() || keyed.epoch != epoch_) {
    epoch_ = keyed.epoch;
    opening_ = fmt::format(R"({{"epoch":"{}",)", epoch_);
  }
  fields_.text().clear();
  fields_.add(output::live_row(keyed.result));

  const std::size_t start = text_.size();
  text_.append(opening_);
  text_.append(fields_.text().view().substr(1));
  return text().substr(start, text_.size() - start - 1);
}

std::string_view KeyedRows::add(Keyed<Alert> alert) { return add_result(alert); }
std::string_view KeyedRows::add(Keyed<Candle> candle) { return add_result(candle); }

}  // namespace tapeline::forward
