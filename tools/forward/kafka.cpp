#include "tools/forward/kafka.hpp"

#ifdef TAPELINE_HAS_KAFKA

#include <array>

#include "feeders/kafka/client.hpp"
#include "tools/forward/backoff.hpp"
#include "tools/forward/keyed_rows.hpp"
#include "tools/output/console.hpp"

namespace tapeline::forward {
namespace {

using kafka::api;

// A mistyped topic must not swallow the results.
constexpr auto defaults = std::to_array<kafka::Setting>({{"allow.auto.create.topics", "false"}});

constexpr auto fixed = std::to_array<kafka::Setting>({
    {"partitioner", "murmur2_random"},  // as Java's clients choose
    {"enable.idempotence", "true"},
    {"acks", "all"},
    {"request.required.acks", "all"},
    {"queuing.strategy", "fifo"},
    // A message is tried for ever, and none overtakes one that is refused.
    {"message.timeout.ms", "0"},
    {"delivery.timeout.ms", "0"},
    {"retries", "2147483647"},
    {"message.send.max.retries", "2147483647"},
    {"enable.gapless.guarantee", "true"},
    {"transactional.id", nullptr},
});

class KafkaDestination final : public Destination {
 public:
  explicit KafkaDestination(const kafka::ClientOptions& options)
      : client_(options, {RD_KAFKA_PRODUCER, defaults, fixed}, output::note) {}

  void connect(const TakeTurn& take_turn) override { client_.connect(take_turn); }
  void tend() override { client_.poll(); }

  void add(Keyed<Alert> alert) override { add_result(alert); }
  void add(Keyed<Candle> candle) override { add_result(candle); }
  bool is_full() const override { return rows_.text().size() >= batch_bytes; }

  void send(const TakeTurn& take_turn) override {
    for (const Message& message : messages_) {
      while (!enqueue(message)) wait_for_reports(take_turn);
    }
    wait_for_reports(take_turn);
    messages_.clear();
    rows_.clear();
  }

 private:
  static constexpr std::size_t batch_bytes = 4 << 20;

  struct Message {
    AssetName key;
    std::size_t offset;  // in rows_
    std::size_t size;
  };

  template <class Result>
  void add_result(Keyed<Result> keyed) {
    const std::size_t offset = rows_.text().size();
    messages_.push_back({keyed.result.asset, offset, rows_.add(keyed).size()});
  }

  // Returns false if the library's queue is full.
  bool enqueue(const Message& message) {
    const std::string_view key = message.key;
    void* const payload = const_cast<char*>(&rows_.text()[message.offset]);  // it is only copied
    if (api().rd_kafka_produce(client_.topic(), RD_KAFKA_PARTITION_UA, RD_KAFKA_MSG_F_COPY, payload,
                               message.size, key.data(), key.size(), nullptr) == 0) {
      return true;
    }
    const rd_kafka_resp_err_t error = api().rd_kafka_last_error();
    if (error == RD_KAFKA_RESP_ERR__QUEUE_FULL) return false;
    client_.poll();  // which may know more of the cause
    client_.fail("cannot send to " + client_.topic_name(), api().rd_kafka_err2str(error));
  }

  void wait_for_reports(const TakeTurn& take_turn) {
    // The library tries again in silence after errors such as too few replicas.
    const Clock::time_point overdue = Clock::now() + std::chrono::seconds(10);
    while (true) {
      const rd_kafka_resp_err_t outcome = api().rd_kafka_flush(client_.handle(), turn_length.count());
      client_.poll();
      if (outcome == RD_KAFKA_RESP_ERR_NO_ERROR) return;
      if (Clock::now() > overdue) client_.note_trouble("the brokers have not confirmed what was sent");
      take_turn();
    }
  }

  kafka::Client client_;
  KeyedRows rows_;
  std::vector<Message> messages_;
};

}  // namespace

// The brokers are left out of its identity: their list changes while the cluster stays the same.
Route open_kafka(const KafkaSettings& settings) {
  const kafka::ClientOptions options{read_secret(settings.brokers).value_or(""), settings.topic,
                                     settings.properties};
  return {std::make_unique<KafkaDestination>(options), settings.topic};
}

}  // namespace tapeline::forward

#else

tapeline::forward::Route tapeline::forward::open_kafka(const KafkaSettings& /*settings*/) {
  kafka::throw_not_built();
}

#endif
