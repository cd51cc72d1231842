// Alerts summed up by asset and view, for services that take far fewer messages than there are alerts.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tools/forward/destination.hpp"

namespace tapeline::forward {

struct Tally {
  std::uint64_t count = 0;
  Alert largest;            // by amount
  std::uint64_t epoch = 0;  // of that one

  // One line, in which users' text has no control characters and is valid UTF-8.
  std::string sentence() const;
};

class Digest {
 public:
  static constexpr std::size_t max_tallies = 10'000;

  // Once it is full, an alert of a further asset or view is only counted.
  void add(Keyed<Alert> alert);
  bool is_full() const { return tallies_.size() == max_tallies; }

  std::uint64_t count() const { return count_; }
  // In the order of their first alerts.
  const std::vector<Tally>& tallies() const { return tallies_; }
  // The earliest and the latest trade's times.
  std::string period() const;

 private:
  std::vector<Tally> tallies_;
  std::map<std::pair<std::string, std::string>, std::size_t> places_;
  std::uint64_t count_ = 0;
  std::int64_t earliest_ns_ = INT64_MAX;
  std::int64_t latest_ns_ = INT64_MIN;
};

// With its quotes.
std::string json_string(std::string_view text);
// In ISO 8601, to the second.
std::string time_text(std::int64_t time_ns);

}  // namespace tapeline::forward
