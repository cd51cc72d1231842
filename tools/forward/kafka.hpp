// Results as Kafka messages: JSON, keyed by asset.
#pragma once

#include "feeders/kafka/options.hpp"
#include "tools/forward/route.hpp"
#include "tools/forward/secrets.hpp"

namespace tapeline::forward {

struct KafkaSettings {
  SecretSource brokers{"--url", "TAPELINE_KAFKA_URL"};
  std::string topic;
  kafka::PropertyOptions properties;
};

Route open_kafka(const KafkaSettings& settings);

}  // namespace tapeline::forward
