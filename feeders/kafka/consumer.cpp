#include "feeders/kafka/consumer.hpp"

#include <algorithm>
#include <array>
#include <thread>

#include <fmt/core.h>

namespace tapeline::kafka {
namespace {

constexpr std::size_t most_taken = 1'024;
constexpr int idle_wait_ms = 50;

constexpr auto defaults = std::to_array<Setting>({
    // A broker answers as soon as it has a message, but a partition that has just started, or changed its
    // leader, waits for the fetch that is under way.
    {"fetch.wait.max.ms", "10"},
    {"fetch.error.backoff.ms", "100"},
    {"fetch.queue.backoff.ms", "5"},
    // What waits in memory while the engine holds the feed back.
    {"queued.min.messages", "100000"},
    {"queued.max.messages.kbytes", "16384"},
    {"fetch.max.bytes", "4194304"},
});

constexpr auto fixed = std::to_array<Setting>({
    {"group.id", nullptr},
    {"enable.auto.commit", "false"},
    {"auto.commit.enable", "false"},
    {"enable.auto.offset.store", "false"},
    {"auto.offset.reset", "error"},
    {"isolation.level", "read_committed"},
    {"enable.partition.eof", "true"},  // the only sign of transaction markers at a partition's end
    {"allow.auto.create.topics", "false"},
});

}  // namespace

Consumer::Consumer(const ClientOptions& options, Note note)
    : client_(options, {RD_KAFKA_CONSUMER, defaults, fixed}, std::move(note)),
      queue_(api().rd_kafka_queue_new(client_.handle()), api().rd_kafka_queue_destroy) {
  if (!client_.property("fetch.queue.backoff.ms").empty()) return;
  queue_limit_messages_ = std::stoul(client_.property("queued.min.messages"));
  queue_limit_bytes_ = std::stoul(client_.property("queued.max.messages.kbytes")) * 1'000;
}

Consumer::~Consumer() {
  release_taken();
  for (const auto& [partition, offset] : next_offsets_)
    api().rd_kafka_consume_stop(client_.topic(), partition);
}

std::string Consumer::cluster_id(const TakeTurn& take_turn) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    take_turn();
    if (char* const id = api().rd_kafka_clusterid(client_.handle(), Client::request_timeout_ms)) {
      std::string copy = id;
      api().rd_kafka_mem_free(client_.handle(), id);
      return copy;
    }
    client_.note_trouble("the brokers have not given their cluster's id");
  }
}

OffsetRange Consumer::range_of(std::int32_t partition, const TakeTurn& take_turn) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    take_turn();
    OffsetRange range;
    const rd_kafka_resp_err_t error =
        api().rd_kafka_query_watermark_offsets(client_.handle(), client_.topic_name().c_str(), partition,
                                               &range.earliest, &range.end, Client::request_timeout_ms);
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return range;
    client_.poll();
    const std::string what = fmt::format("cannot get the offsets of {}[{}]", client_.topic_name(), partition);
    if (error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED)
      client_.fail(what, api().rd_kafka_err2str(error));
    client_.note_trouble(fmt::format("{}: {}", what, api().rd_kafka_err2str(error)));
  }
}

void Consumer::read_from(std::int32_t partition, std::int64_t offset) {
  constexpr int until_done = -1;  // it asks only the library's own thread
  rd_kafka_resp_err_t error = RD_KAFKA_RESP_ERR_NO_ERROR;
  if (next_offsets_.contains(partition)) {
    error = api().rd_kafka_seek(client_.topic(), partition, offset, until_done);
  } else if (api().rd_kafka_consume_start_queue(client_.topic(), partition, offset, queue_.get()) != 0) {
    error = api().rd_kafka_last_error();
  }
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
    client_.fail(fmt::format("cannot read {}[{}]", client_.topic_name(), partition),
                 api().rd_kafka_err2str(error));
  next_offsets_[partition] = offset;
}

void Consumer::restart(std::int32_t partition, std::int64_t offset) {
  api().rd_kafka_consume_stop(client_.topic(), partition);
  next_offsets_.erase(partition);
  read_from(partition, offset);
}

// Before it had fetch.queue.backoff.ms, librdkafka stopped fetching for a second whenever its queue was full.
bool Consumer::may_have_paused() const {
  return queue_limit_messages_ != 0 &&
         (run_messages_ >= queue_limit_messages_ || run_bytes_ >= queue_limit_bytes_);
}

Messages Consumer::take() {
  release_taken();
  // With a timeout, this call would wait to fill the whole batch.
  taken_.resize(most_taken);
  const ssize_t count = api().rd_kafka_consume_batch_queue(queue_.get(), 0, taken_.data(), taken_.size());
  taken_.resize(std::max<ssize_t>(count, 0));
  if (taken_.empty()) {
    if (may_have_paused()) {
      // A seek wakes the fetching thread.
      for (const auto& [partition, offset] : next_offsets_) read_from(partition, offset);
    }
    run_messages_ = run_bytes_ = 0;
    if (auto* const message = api().rd_kafka_consume_queue(queue_.get(), idle_wait_ms))
      taken_.push_back(message);
  }
  for (const rd_kafka_message_t* message : taken_) {
    run_bytes_ += message->len + message->key_len;
    if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) next_offsets_[message->partition] = message->offset + 1;
  }
  run_messages_ += taken_.size();
  return taken_;
}

void Consumer::release_taken() {
  for (rd_kafka_message_t* message : taken_) api().rd_kafka_message_destroy(message);
  taken_.clear();
}

}  // namespace tapeline::kafka
