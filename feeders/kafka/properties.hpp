// The user's librdkafka properties, from a file and from -X.
#pragma once

#include <string>
#include <vector>

#include "feeders/kafka/options.hpp"

namespace tapeline::kafka {

struct Property {
  std::string key;
  std::string value;
  std::string origin;  // for messages: FILE:LINE or -X

  // With its key only if that looks like one, since a stray line of a secret can hold a `=` too.
  std::string describe() const;
};

// In the order in which to set them. Throws UsageError.
std::vector<Property> read_properties(const PropertyOptions& options);

// For librdkafka's messages, which may quote a value.
std::string without_values(std::string text, const std::vector<Property>& properties);

}  // namespace tapeline::kafka
