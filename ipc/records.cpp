#include <numeric>

#include <tapeline/records.hpp>

namespace tapeline {
namespace {

struct Wording {
  std::string_view name;
  std::string_view description;
};

constexpr std::array<Wording, outcome_count> wordings{{
    {"applied", "applied"},
    {"duplicate", "the trade id repeats a recent one"},
    {"not_finite", "a value is NaN or infinite"},
    {"negative_amount", "the amount is negative"},
    {"no_price_or_amount", "the trade has neither a price nor an amount"},
    {"user_id_too_long", "the user id is longer than 128 bytes"},
    {"time_in_future", "the time is too far in the future (more than max_future ahead of the clock)"},
    {"time_in_january_1970", "the time is in January 1970; the unit of a published time is ns"},
    {"time_too_old", "the time is before the year 1700"},
    {"bad_bar_length", "the bar's length is not between 1 ms and 366 days; its unit is ns"},
    {"trade_overlaps_bars", "the trade is before the end of its asset's last bar"},
    {"bar_overlaps_trades", "the bar ends after its asset's first trade"},
    {"too_many_assets", "there are more than 1,000,000 assets"},
}};

}  // namespace

std::string_view name_of(Outcome outcome) { return wordings.at(static_cast<std::size_t>(outcome)).name; }

std::string_view describe(Outcome outcome) {
  return wordings.at(static_cast<std::size_t>(outcome)).description;
}

std::uint64_t Counts::total() const {
  return std::accumulate(by_outcome.begin(), by_outcome.end(), std::uint64_t{0});
}

Counts& Counts::operator+=(const Counts& other) {
  for (std::size_t index = 0; index < outcome_count; ++index) by_outcome[index] += other.by_outcome[index];
  return *this;
}

}  // namespace tapeline
