// The user's librdkafka properties, from a file and from -X.
#pragma once

#include <string>
#include <vector>

#include "feeders/kafka/options.hpp"
#include "feeders/secrets.hpp"

namespace tapeline::kafka {

struct Property {
  std::string key;
  std::string value;
  std::string origin;  // for messages: FILE:LINE or -X

  // With its key only if that looks like one, since a stray line of a secret can hold a `=` too.
  std::string describe() const;
  bool names_brokers() const { return key == "bootstrap.servers" || key == "metadata.broker.list"; }
};

// In the order in which to set them. Throws UsageError.
std::vector<Property> read_properties(const PropertyOptions& options);

// For librdkafka's messages, which may quote a value.
feeders::Redactor redactor_for(const std::vector<Property>& properties);

}  // namespace tapeline::kafka
