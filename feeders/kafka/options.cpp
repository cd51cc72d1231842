#include "feeders/kafka/options.hpp"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <tapeline/error.hpp>

namespace tapeline::kafka {
namespace {

std::vector<std::string> split(std::string_view text, char separator) {
  return absl::StrSplit(std::string(text), separator);
}

}  // namespace

std::set<std::int32_t> parse_partitions(std::string_view list) {
  constexpr std::int32_t highest = 999'999;  // so that a slip cannot make a range that fills the memory
  std::set<std::int32_t> partitions;
  for (const std::string& range : split(list, ',')) {
    const std::vector<std::string> ends = split(range, '-');
    std::int32_t first = 0;
    std::int32_t last = 0;
    if (ends.size() > 2 || !absl::SimpleAtoi(ends.front(), &first) || !absl::SimpleAtoi(ends.back(), &last) ||
        first > last || last > highest) {
      throw UsageError(fmt::format("'{}' is not a list of partitions such as 0,2,4-7", list));
    }
    for (; first <= last; ++first) partitions.insert(first);
  }
  return partitions;
}

AcceptedGap parse_accepted_gap(std::string_view text) {
  const std::vector<std::string> parts = split(text, ':');
  AcceptedGap gap;
  const bool is_sound = (parts.size() == 2 || parts.size() == 3) &&
                        absl::SimpleAtoi(parts[0], &gap.partition) && absl::SimpleAtoi(parts[1], &gap.from) &&
                        (parts.size() == 2 || absl::SimpleAtoi(parts[2], &gap.to_offset.emplace()));
  if (!is_sound) throw UsageError(fmt::format("'{}' is not PARTITION:FROM or PARTITION:FROM:TO", text));
  return gap;
}

void throw_not_built() {
  throw UsageError(
      "this build of tapeline has no Kafka; install librdkafka-dev, and build with -DTAPELINE_KAFKA=ON");
}

}  // namespace tapeline::kafka
