// What recovery, a rebuild and a backtest share in putting stored rows through views.
#pragma once

#include <memory>

#include "engine/store/holdings.hpp"
#include "engine/views/image_coding.hpp"
#include "engine/views/views.hpp"

namespace tapeline::store {

// Empty views that know every asset and feed by its stored number.
std::unique_ptr<views::Views> views_for(const Holdings& held, const views::Settings& settings);

// Throws Malformed for a row that could not have been admitted. The views rely on that for all they apply.
inline void check_values(const views::Block& block, std::uint32_t row) {
  constexpr TimeLimits limits{.latest_ns = views::latest_saved_ns};
  Outcome outcome = Outcome::applied;
  if (block.entry[row] == views::Entry::trade) [[likely]] {
    outcome = check_trade(block.time_ns[row], block.price[row], block.amount[row], limits);
  } else if (block.entry[row] == views::Entry::bar) {
    outcome = check(block.bar_at(row), limits);
  } else if (block.entry[row] == views::Entry::silence) {
    outcome = check_time(block.time_ns[row], limits);
  }
  require(outcome == Outcome::applied, "a row has a value that is not valid");
}

using VisitRows = absl::FunctionRef<void(LogBlock&, views::Rows)>;

// Visits the rows in the positions [first, end), having checked their values, assets and feeds.
void read_rows(const Holdings& held, Position first, Position end, const views::Views& views,
               VisitRows visit);
// The same for all rows before the holdings' position, whose assets and feeds these name.
void read_held_rows(const Holdings& held, VisitRows visit);

// For rows that were admitted once already, so the clock has no say.
inline void apply_again(views::Views& views, views::Block& block, views::Rows rows, views::Sink& sink) {
  views.admit(block, rows, {.latest_ns = INT64_MAX});
  views.apply(block, rows, sink);
}

}  // namespace tapeline::store
