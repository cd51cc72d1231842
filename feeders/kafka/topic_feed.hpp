// Feeds an engine from a topic's partitions, as docs/kafka.md describes. All on the caller's thread:
//
//   Consumer --> a run of one partition's messages --> MessageParser --> PartitionFeed --> its Producer
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include <tapeline/producer.hpp>

#include "feeders/files/file_options.hpp"
#include "feeders/kafka/options.hpp"

namespace tapeline::kafka {

struct FeedJob {
  FeedOptions options;
  ProducerOptions producer;  // its `feed`, if any, starts the name of each partition's
  std::size_t most_partitions = 0;
  // How to read a message: as given, to be checked before any wait, and with what the engine's views add.
  feeders::FileOptions flags;
  std::function<feeders::FileOptions()> reading;
  std::function<void(feeders::FileContents)> on_first_trades;
  std::function<void(std::string_view)> note;
  std::function<bool()> should_stop;
  std::function<void()> check_engine;  // runs now and then, and throws Error to give up on it
};

struct FeedSummary {
  std::uint64_t published = 0;
  Counts counts;
  std::uint64_t passed_over = 0;
  std::uint64_t bad_messages = 0;
  std::string failure;  // why the job was not done, if it was not
};

// Returns once the engine has stored all that was read. Throws Error if it cannot start.
FeedSummary feed_topic(const FeedJob& job);

}  // namespace tapeline::kafka
