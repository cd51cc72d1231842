#include "feeders/kafka/properties.hpp"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <tapeline/error.hpp>

#include "feeders/files/text.hpp"

namespace tapeline::kafka {
namespace {

using feeders::trim;

Property parse_pair(std::string_view pair, std::string origin) {
  const std::size_t equals = pair.find('=');
  if (equals == std::string_view::npos) throw UsageError(origin + ": a Kafka property is KEY=VALUE");
  return {std::string(trim(pair.substr(0, equals))), std::string(trim(pair.substr(equals + 1))),
          std::move(origin)};
}

std::vector<Property> read_file(const std::string& path) {
  std::vector<Property> properties;
  for (const auto& [text, number] :
       feeders::secret_lines_in(feeders::read_secret_file(path, "--kafka-properties"))) {
    if (!text.starts_with('!')) properties.push_back(parse_pair(text, fmt::format("{}:{}", path, number)));
  }
  return properties;
}

// The choices that librdkafka offers. Its messages use these words anyway.
constexpr auto choices = std::to_array<std::string_view>({"true",
                                                          "false",
                                                          "all",
                                                          "any",
                                                          "none",
                                                          "default",
                                                          "plaintext",
                                                          "ssl",
                                                          "sasl_plaintext",
                                                          "sasl_ssl",
                                                          "https",
                                                          "plain",
                                                          "gssapi",
                                                          "oauthbearer",
                                                          "oidc",
                                                          "scram-sha-256",
                                                          "scram-sha-512",
                                                          "gzip",
                                                          "snappy",
                                                          "lz4",
                                                          "zstd",
                                                          "v4",
                                                          "v6",
                                                          "fifo",
                                                          "murmur2_random",
                                                          "read_committed",
                                                          "error"});

bool is_public(const Property& property) {
  if (property.names_brokers() || property.key == "client.id") return true;
  // By its last word, since sasl.oauthbearer.method is no secret.
  if (feeders::names_a_secret(property.key.substr(property.key.rfind('.') + 1))) return false;
  return property.value.find_first_not_of("-.0123456789") == std::string::npos ||
         std::ranges::count(choices, absl::AsciiStrToLower(property.value)) != 0;
}

}  // namespace

std::string Property::describe() const {
  const bool looks_like_key = key.find_first_not_of("abcdefghijklmnopqrstuvwxyz._") == std::string::npos;
  return fmt::format("{}: the Kafka property{}", origin, looks_like_key && !key.empty() ? " " + key : "");
}

std::vector<Property> read_properties(const PropertyOptions& options) {
  std::vector<Property> properties;
  if (!options.path.empty()) properties = read_file(options.path);
  for (const std::string& pair : options.pairs) properties.push_back(parse_pair(pair, "-X"));
  return properties;
}

feeders::Redactor redactor_for(const std::vector<Property>& properties) {
  feeders::Redactor redactor;
  for (const Property& property : properties) {
    if (property.key.ends_with(".location")) {
      redactor.add_whole(property.value);  // a path has words such as "certificate"
    } else if (!is_public(property)) {
      redactor.add(property.value);
    }
  }
  return redactor;
}

}  // namespace tapeline::kafka
