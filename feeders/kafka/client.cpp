#include "feeders/kafka/client.hpp"

#include <algorithm>
#include <array>
#include <thread>
#include <tuple>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/core.h>

#include <tapeline/error.hpp>

#include "feeders/files/text.hpp"

namespace tapeline::kafka {
namespace {

// Long enough that no quoted value is cut short, which would keep it from being recognised and hidden.
using Reason = std::array<char, 8192>;

constexpr auto common_defaults = std::to_array<Setting>({
    {"client.id", "tapeline"},
    {"socket.nagle.disable", "true"},
    {"socket.keepalive.enable", "true"},
    {"reconnect.backoff.max.ms", "1000"},
    {"log.connection.close", "false"},  // brokers close idle connections as a matter of course
});

constexpr auto common_fixed = std::to_array<Setting>({
    {"debug", nullptr},  // its log could hold secrets
    {"enabled_events", nullptr},
    {"test.mock.num.brokers", nullptr},
});

rd_kafka_conf_res_t set(rd_kafka_conf_t* conf, const char* key, const char* value) {
  Reason unused;  // it quotes the value
  return api().rd_kafka_conf_set(conf, key, value, unused.data(), unused.size());
}

void check_not_fixed(const Property& property, std::span<const Setting> fixed) {
  std::string_view key = property.key;
  feeders::consume_prefix(key, "topic.");  // which librdkafka allows before a topic's properties
  const auto found = std::ranges::find_if(fixed, [&](const Setting& one) { return key == one.key; });
  const std::string value = key.ends_with("acks") && property.value == "-1" ? "all" : property.value;
  if (found == fixed.end() || (found->value != nullptr && value == found->value)) return;
  throw UsageError(property.describe() + " would break tapeline's guarantees; leave it out");
}

std::string choose_brokers(std::string brokers, const std::vector<Property>& properties) {
  const auto last =
      std::find_if(properties.rbegin(), properties.rend(), std::mem_fn(&Property::names_brokers));
  if (brokers.empty() && last != properties.rend()) brokers = last->value;
  if (brokers.empty())
    throw UsageError(
        "give the brokers: --kafka for feed, --url for forward, or the property bootstrap.servers");
  // librdkafka takes its own protocols, such as SSL://, before an address.
  const std::string lower = absl::AsciiStrToLower(brokers);
  if (absl::StrContains(lower, "http://") || absl::StrContains(lower, "https://"))
    throw UsageError("the brokers are a list such as host1:9092,host2:9092, with no http:// or https://");
  if (feeders::contains(brokers, '@'))
    throw UsageError("the brokers are a list such as host1:9092,host2:9092; credentials go in properties");
  return brokers;
}

// Empty, or the end of a message about a refusal.
std::string likely_cause(std::span<const Property> properties) {
  const auto found = std::ranges::find_if(properties, [](const Property& property) {
    const std::string& value = property.value;
    return value.starts_with('"') || value.starts_with('\'') || absl::StrContains(value, " #") ||
           absl::StrContains(value, "\t#");
  });
  if (found == properties.end()) return {};
  return fmt::format("; the likely cause is {}, whose quotes or trailing comment count as part of its value",
                     found->origin == "-X" ? "a -X" : found->origin);
}

void check_topic(const std::string& topic) {
  constexpr std::size_t longest_topic = 249;
  const auto is_legal = [](char byte) { return absl::ascii_isalnum(byte) || feeders::contains("._-", byte); };
  if (topic.empty() || topic.size() > longest_topic || !std::ranges::all_of(topic, is_legal))
    throw UsageError("a Kafka topic's name is 1 to 249 letters, digits, dots, hyphens and underscores");
}

}  // namespace

Client::Client(const ClientOptions& options, const Role& role, Note note)
    : topic_name_(options.topic),
      properties_(read_properties(options.properties)),
      redactor_(redactor_for(properties_)),
      note_(std::move(note)) {
  check_topic(topic_name_);
  Owned<rd_kafka_conf_t> conf = configure(choose_brokers(options.brokers, properties_), role);
  Reason reason{};
  handle_.reset(api().rd_kafka_new(role.type, conf.get(), reason.data(), reason.size()));
  if (!handle_)
    throw UsageError("wrong Kafka properties: " + redactor_.redact(reason.data()) +
                     likely_cause(properties_));
  std::ignore = conf.release();  // the handle has it now
  topic_.reset(api().rd_kafka_topic_new(handle(), topic_name_.c_str(), nullptr));
  if (!topic_) fail("cannot use " + topic_name_, api().rd_kafka_err2str(api().rd_kafka_last_error()));
}

Owned<rd_kafka_conf_t> Client::configure(const std::string& brokers, const Role& role) {
  Owned<rd_kafka_conf_t> conf(api().rd_kafka_conf_new(), api().rd_kafka_conf_destroy);
  for (const auto settings : {std::span<const Setting>(common_defaults), role.defaults, role.fixed}) {
    for (const auto& [key, value] : settings) {
      if (value != nullptr) set(conf.get(), key, value);
    }
  }
  for (const Property& property : properties_) {
    check_not_fixed(property, common_fixed);
    check_not_fixed(property, role.fixed);
    const rd_kafka_conf_res_t result = set(conf.get(), property.key.c_str(), property.value.c_str());
    if (result == RD_KAFKA_CONF_OK) continue;
    const bool is_unknown = result == RD_KAFKA_CONF_UNKNOWN;
    std::string cause = is_unknown ? "" : likely_cause({&property, 1});
    if (cause.empty()) cause = "; librdkafka's properties are not all the same as Java's";
    throw UsageError(fmt::format("{} is {}{}", property.describe(),
                                 is_unknown ? "unknown" : "not taken with that value", cause));
  }
  set(conf.get(), "bootstrap.servers", brokers.c_str());

  api().rd_kafka_conf_set_opaque(conf.get(), this);
  api().rd_kafka_conf_set_log_cb(conf.get(), nullptr);
  api().rd_kafka_conf_set_error_cb(conf.get(), [](rd_kafka_t*, int code, const char* reason, void* self) {
    static_cast<Client*>(self)->take_error(code, reason);
  });
  if (role.type != RD_KAFKA_PRODUCER) return conf;
  api().rd_kafka_conf_set_dr_msg_cb(conf.get(), [](rd_kafka_t*, const rd_kafka_message_t* sent, void* self) {
    rd_kafka_resp_err_t& first_error = static_cast<Client*>(self)->delivery_error_;
    if (first_error == RD_KAFKA_RESP_ERR_NO_ERROR) first_error = sent->err;
  });
  return conf;
}

void Client::take_error(int code, const char* reason) {
  // Later on, a handshake can also fail because a broker is restarting.
  const bool is_refusal = code == RD_KAFKA_RESP_ERR__AUTHENTICATION || code == RD_KAFKA_RESP_ERR__SSL;
  if (is_refusal && !has_connected_) {
    refusal_ = reason;
  } else if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
    if (refusal_.empty() && outage_notes_.allows()) note_("Kafka's brokers are unreachable; still trying");
  } else if (code != RD_KAFKA_RESP_ERR__FATAL) {
    note_trouble(redactor_.redact(reason));
  }
}

std::int32_t Client::connect(const TakeTurn& take_turn) {
  // A topic that was made a moment ago is not known to every broker yet.
  int tries_for_topic = 10;
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    take_turn();
    const rd_kafka_metadata_t* answer = nullptr;
    rd_kafka_resp_err_t error = api().rd_kafka_metadata(handle(), 0, topic(), &answer, request_timeout_ms);
    const Owned<const rd_kafka_metadata_t> metadata(answer, api().rd_kafka_metadata_destroy);
    if (metadata && metadata->topic_cnt == 1) {
      error = metadata->topics->err;
      has_connected_ = true;
      refusal_.clear();
      if (error == RD_KAFKA_RESP_ERR_NO_ERROR && metadata->topics->partition_cnt > 0)
        return metadata->topics->partition_cnt;
    }
    poll();
    if (error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART && --tries_for_topic > 0) continue;
    if (error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART || error == RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION ||
        error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) {
      fail("cannot use the Kafka topic " + topic_name_, api().rd_kafka_err2str(error));
    }
    note_trouble(fmt::format("no answer about {}: {}", topic_name_, api().rd_kafka_err2str(error)));
  }
}

void Client::poll() {
  api().rd_kafka_poll(handle(), 0);
  if (!refusal_.empty())
    throw Error("cannot connect to Kafka: " + redactor_.redact(refusal_) + likely_cause(properties_));
  Reason reason;
  if (api().rd_kafka_fatal_error(handle(), reason.data(), reason.size()) != RD_KAFKA_RESP_ERR_NO_ERROR)
    fail("Kafka cannot go on with " + topic_name_, reason.data());
  if (delivery_error_ != RD_KAFKA_RESP_ERR_NO_ERROR)
    fail("Kafka refused a message for " + topic_name_, api().rd_kafka_err2str(delivery_error_));
}

void Client::note_trouble(std::string_view cause) {
  if (trouble_notes_.allows()) note_(fmt::format("Kafka: {}; still trying", cause));
}

void Client::fail(std::string_view what, std::string_view cause) const {
  throw Error(fmt::format("{}: {}", what, redactor_.redact(cause)));
}

std::string Client::property(const char* key) const {
  Reason value{};
  std::size_t size = value.size();
  api().rd_kafka_conf_get(api().rd_kafka_conf(handle()), key, value.data(), &size);
  return value.data();
}

}  // namespace tapeline::kafka
