#include "tools/forward/digest.hpp"

#include <algorithm>

#include "ipc/time_units.hpp"
#include "tools/output/escaping.hpp"
#include "tools/output/values.hpp"

namespace tapeline::forward {

std::string Tally::sentence() const {
  std::string text = fmt::format("{} ({}): {}{} {}", output::for_terminal(largest.asset),
                                 output::for_terminal(largest.view), output::counted(count, "large trade"),
                                 count == 1 ? " of" : ", the largest of", largest.amount);
  if (largest.price) text += fmt::format(" at {}", *largest.price);
  text += fmt::format(" against a threshold of {:.6g}", largest.threshold);
  if (const std::string_view user = largest.user_id; !user.empty())
    text += ", by " + output::for_terminal(user);
  return text;
}

void Digest::add(Keyed<Alert> alert) {
  ++count_;
  earliest_ns_ = std::min(earliest_ns_, alert.result.time_ns);
  latest_ns_ = std::max(latest_ns_, alert.result.time_ns);

  std::pair<std::string, std::string> key(std::string_view(alert.result.asset),
                                          std::string_view(alert.result.view));
  auto place = places_.find(key);
  if (place == places_.end()) {
    if (is_full()) return;
    place = places_.emplace(std::move(key), tallies_.size()).first;
    tallies_.emplace_back();
  }
  Tally& tally = tallies_[place->second];
  if (++tally.count == 1 || alert.result.amount > tally.largest.amount) {
    tally.largest = alert.result;
    tally.epoch = alert.epoch;
  }
}

std::string Digest::period() const {
  const std::string earliest = time_text(earliest_ns_);
  const std::string latest = time_text(latest_ns_);
  return earliest == latest ? "at " + latest : fmt::format("from {} to {}", earliest, latest);
}

std::string json_string(std::string_view text) {
  std::string escaped(output::escaped_room_bytes(text), '\0');
  escaped.resize(output::put_json_string(escaped.data(), text) - escaped.data());
  return '"' + escaped + '"';
}

std::string time_text(std::int64_t time_ns) {
  fmt::memory_buffer text;
  output::append(text, output::Time{time_ns - time_ns % second_ns});
  return fmt::to_string(text);
}

}  // namespace tapeline::forward
