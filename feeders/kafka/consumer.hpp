// Reads chosen partitions from chosen offsets. It joins no group, and stores no offset with the brokers.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "feeders/kafka/client.hpp"

namespace tapeline::kafka {

struct OffsetRange {
  std::int64_t earliest = 0;
  std::int64_t end = 0;  // one past the last

  bool can_read_from(std::int64_t offset) const { return earliest <= offset && offset <= end; }
};

// A message or, if it has an `err`, news of its partition.
using Messages = std::span<rd_kafka_message_t* const>;

class Consumer {
 public:
  Consumer(const ClientOptions& options, Note note);
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  ~Consumer();

  Client& client() { return client_; }

  // These wait for the brokers.
  std::string cluster_id(const TakeTurn& take_turn);
  OffsetRange range_of(std::int32_t partition, const TakeTurn& take_turn);

  // Starts the partition, or drops what was fetched for it and starts again.
  void read_from(std::int32_t partition, std::int64_t offset);
  // For a partition that the library has given up on, which takes no seek.
  void restart(std::int32_t partition, std::int64_t offset);

  // What has arrived, after a short wait if nothing has. It lasts until the next call.
  Messages take();

 private:
  bool may_have_paused() const;
  void release_taken();

  Client client_;
  Owned<rd_kafka_queue_t> queue_;
  std::vector<rd_kafka_message_t*> taken_;
  std::map<std::int32_t, std::int64_t> next_offsets_;  // by partition

  // Both are zero if the library itself goes on soon after its queue was full.
  std::size_t queue_limit_messages_ = 0;
  std::size_t queue_limit_bytes_ = 0;
  // Taken since the queue was last empty.
  std::size_t run_messages_ = 0;
  std::size_t run_bytes_ = 0;
};

}  // namespace tapeline::kafka
