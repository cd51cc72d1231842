// What recovery, a rebuild and a backtest share in putting stored rows through views.
#pragma once

#include <memory>

#include "engine/store/holdings.hpp"
#include "engine/views/views.hpp"

namespace tapeline::store {

// Empty views that know every asset and feed by its stored number.
std::unique_ptr<views::Views> views_for(const Holdings& held, const views::Settings& settings);

// Visits the rows in the positions [first, end), whose assets and feeds it has checked against the views'.
void read_rows(const Holdings& held, Position first, Position end, const views::Views& views,
               absl::FunctionRef<void(LogBlock&, views::Rows)> visit);

// For rows that were admitted once already, so the clock has no say.
inline void apply_again(views::Views& views, views::Block& block, views::Rows rows, views::Sink& sink) {
  views.admit(block, rows, {.latest_ns = INT64_MAX});
  views.apply(block, rows, sink);
}

}  // namespace tapeline::store
