// What feeds publish, and what becomes of it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tapeline {

inline constexpr std::size_t max_asset_bytes = 64;
inline constexpr std::size_t max_user_id_bytes = 128;
inline constexpr std::size_t max_name_bytes = 48;  // of an engine, a feed, a view or an interval
inline constexpr std::size_t max_zone_bytes = 63;  // of a time zone's name
inline constexpr std::uint32_t max_assets = 1'000'000;

// Stands for an asset's name. It is good only with the Producer that returned it.
struct Asset {
  std::uint32_t index = 0;
  std::uint32_t owner = 0;

  friend bool operator==(Asset, Asset) = default;
};

// One of price and amount may be absent. (With the braces, a caller may leave a field out under -Wextra.)
struct Trade {
  std::int64_t time_ns = 0;  // since 1970-01-01T00:00:00Z
  Asset asset{};
  std::optional<double> price{};
  std::optional<double> amount{};
  std::string_view user_id{};               // empty for none
  std::optional<std::uint64_t> trade_id{};  // lets the engine drop a repeated trade
  std::optional<std::uint64_t> position{};  // see Producer::resume_position()
};

struct Bar {
  std::int64_t time_ns = 0;  // its start
  std::int64_t length_ns = 0;
  Asset asset{};
  double open = 0;
  double high = 0;
  double low = 0;
  double close = 0;
  double volume = 0;
  std::optional<std::uint64_t> position{};
};

// Every record has exactly one outcome. All that follow `duplicate` are rejections.
enum class Outcome : std::uint8_t {
  applied,
  duplicate,
  not_finite,
  negative_amount,
  no_price_or_amount,
  user_id_too_long,
  time_in_future,
  time_in_january_1970,
  time_too_old,
  bad_bar_length,
  trade_overlaps_bars,
  bar_overlaps_trades,
  too_many_assets,
};
inline constexpr std::size_t outcome_count = static_cast<std::size_t>(Outcome::too_many_assets) + 1;

// The enumerator's own spelling, for counters.
std::string_view name_of(Outcome outcome);
// The cause in words, for people.
std::string_view describe(Outcome outcome);

// How many records had each outcome.
struct Counts {
  std::array<std::uint64_t, outcome_count> by_outcome{};

  std::uint64_t& operator[](Outcome outcome) { return by_outcome[static_cast<std::size_t>(outcome)]; }
  std::uint64_t operator[](Outcome outcome) const { return by_outcome[static_cast<std::size_t>(outcome)]; }

  std::uint64_t applied() const { return (*this)[Outcome::applied]; }
  std::uint64_t duplicate() const { return (*this)[Outcome::duplicate]; }
  std::uint64_t rejected() const { return total() - applied() - duplicate(); }
  std::uint64_t total() const;

  Counts& operator+=(const Counts& other);
  friend bool operator==(const Counts&, const Counts&) = default;
};

// Calls visit(outcome, count) for each kind of rejection that occurred, or for every kind.
template <class Visit>
void for_each_rejection(const Counts& counts, Visit visit, bool every_kind = false) {
  for (auto index = static_cast<std::size_t>(Outcome::duplicate) + 1; index < outcome_count; ++index) {
    if (every_kind || counts.by_outcome[index] != 0)
      visit(static_cast<Outcome>(index), counts.by_outcome[index]);
  }
}

}  // namespace tapeline
