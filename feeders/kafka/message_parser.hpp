// Turns messages into trades, by laying them out as lines for the file reader. Nothing is learnt from earlier
// messages, as it is from a file's first rows, so each is read the same way wherever the reading began.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "feeders/files/parsed_chunk.hpp"
#include "feeders/kafka/consumer.hpp"

namespace tapeline::kafka {

// Without a byte-order mark.
std::string_view text_of(const rd_kafka_message_t& message);

class MessageSink {
 public:
  virtual ~MessageSink() = default;

  // The trade's text lasts until the next parse(). Its own `asset` means nothing.
  virtual void add(const rd_kafka_message_t& message, const Trade& trade, std::string_view asset) = 0;
  virtual void reject(const rd_kafka_message_t& message, std::string_view cause) = 0;
  virtual void pass_over(const rd_kafka_message_t& message) = 0;
};

class MessageParser {
 public:
  // Throws UsageError.
  explicit MessageParser(feeders::FileOptions options);

  // Takes some messages from the front, and returns how many; call it again for the rest.
  std::size_t parse(Messages messages, MessageSink& sink);

  // What --rejects keeps of a message.
  std::string line_to_keep(const rd_kafka_message_t& message) const;

 private:
  std::size_t lay_out(Messages messages);
  void deliver(Messages messages, MessageSink& sink);
  void deliver_other(const rd_kafka_message_t& message, MessageSink& sink) const;
  void deliver_trade(const rd_kafka_message_t& message, const Trade& trade, MessageSink& sink) const;
  std::string_view fallback_asset(const rd_kafka_message_t& message) const;

  feeders::Settings settings_;
  feeders::Layout layout_;
  feeders::ParsedChunk parsed_;
  std::vector<std::size_t> line_ends_;  // by message
  std::size_t singly_left_ = 0;         // messages to parse one at a time, to find the one that throws
};

}  // namespace tapeline::kafka
