// A librdkafka client of one topic: its configuration, its first contact with the brokers, and its errors.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "feeders/kafka/api.hpp"
#include "feeders/kafka/options.hpp"
#include "feeders/kafka/properties.hpp"
#include "feeders/kafka/throttle.hpp"

namespace tapeline::kafka {

using Note = std::function<void(std::string_view)>;
// Runs again and again while a call waits for the brokers. It may throw.
using TakeTurn = std::function<void()>;

struct Setting {
  const char* key;
  const char* value;  // null to leave it unset
};

struct Role {
  rd_kafka_type_t type;
  std::span<const Setting> defaults;  // each one that this version of the library knows
  std::span<const Setting> fixed;     // the guarantees rest on these, so any other value is refused
};

class Client {
 public:
  static constexpr int request_timeout_ms = 2'000;

  // Waits for nothing. Throws UsageError for wrong options.
  Client(const ClientOptions& options, const Role& role, Note note);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() = default;

  // Waits for the brokers, and returns the topic's number of partitions. Throws Error if they turn this
  // client away or lack the topic.
  std::int32_t connect(const TakeTurn& take_turn);

  // Serves the library's reports. Throws Error once it has given up on itself, or on a message.
  void poll();

  // A failure that is being waited out. These are passed on now and then, for as long as they come.
  void note_trouble(std::string_view cause);
  // The cause is in the library's words, so secrets are hidden in it.
  [[noreturn]] void fail(std::string_view what, std::string_view cause) const;

  // Empty if this version of the library has no such property.
  std::string property(const char* key) const;

  rd_kafka_t* handle() const { return handle_.get(); }
  rd_kafka_topic_t* topic() const { return topic_.get(); }
  const std::string& topic_name() const { return topic_name_; }

 private:
  Owned<rd_kafka_conf_t> configure(const std::string& brokers, const Role& role);
  void take_error(int code, const char* reason);

  std::string topic_name_;
  std::vector<Property> properties_;
  feeders::Redactor redactor_;
  Note note_;
  Throttle trouble_notes_{std::chrono::seconds(30)};
  Throttle outage_notes_{std::chrono::seconds(30)};
  bool has_connected_ = false;
  std::string refusal_;
  rd_kafka_resp_err_t delivery_error_ = RD_KAFKA_RESP_ERR_NO_ERROR;

  // Last, so that they end before what the callbacks use.
  Owned<rd_kafka_t> handle_{nullptr, api().rd_kafka_destroy};
  Owned<rd_kafka_topic_t> topic_{nullptr, api().rd_kafka_topic_destroy};
};

}  // namespace tapeline::kafka
