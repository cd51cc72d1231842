// What the command line says about Kafka. A build without Kafka has this too.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace tapeline::kafka {

// librdkafka's properties. Their values are secrets.
struct PropertyOptions {
  std::string path;
  std::vector<std::string> pairs;  // KEY=VALUE, which override the file
};

struct ClientOptions {
  std::string brokers;
  std::string topic;
  PropertyOptions properties;
};

// Leave to jump. It names the place to jump from, so it cannot cover a later gap.
struct AcceptedGap {
  std::int32_t partition = 0;
  std::uint64_t from = 0;
  std::optional<std::int64_t> to_offset;  // the earliest, without one
};

struct FeedOptions {
  ClientOptions client;
  std::set<std::int32_t> partitions;  // empty for all
  std::vector<AcceptedGap> accepted_gaps;
  bool until_end = false;
};

// These throw UsageError.
std::set<std::int32_t> parse_partitions(std::string_view list);
AcceptedGap parse_accepted_gap(std::string_view text);
[[noreturn]] void throw_not_built();

}  // namespace tapeline::kafka
