#include "feeders/kafka/properties.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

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
  std::ifstream file(path);
  std::string text;
  for (int number = 1; std::getline(file, text); ++number) {
    if (feeders::contains(text, '\0')) throw UsageError(path + ": it is not UTF-8 text; save it as that");
    std::string_view line = text;
    feeders::consume_prefix(line, feeders::byte_order_mark);
    feeders::consume_suffix(line, "\r");
    line = trim(line);
    if (line.empty() || line.starts_with('#') || line.starts_with('!')) continue;
    properties.push_back(parse_pair(line, fmt::format("{}:{}", path, number)));
  }
  if (!file.eof()) {
    throw UsageError(fmt::format("{}: cannot read the Kafka properties: {}", path,
                                 std::generic_category().message(errno)));
  }
  return properties;
}

// Hiding a value such as 1 or ssl inside every word, key and address would leave nothing to read.
void hide(std::string& text, const std::string& value) {
  constexpr std::string_view mask = "***";
  constexpr std::size_t longest_short_value = 5;
  const auto is_alnum = [&](std::size_t at) { return at < text.size() && absl::ascii_isalnum(text[at]); };
  const auto is_in_word = [&](std::size_t at) {
    return is_alnum(at) || (is_alnum(at - 1) && is_alnum(at + 1) && text[at] == '.');
  };
  for (std::size_t at = 0; (at = text.find(value, at)) != std::string::npos;) {
    if (value.size() <= longest_short_value && (is_in_word(at - 1) || is_in_word(at + value.size()))) {
      ++at;
    } else {
      text.replace(at, value.size(), mask);
      at += mask.size();
    }
  }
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

std::string without_values(std::string text, const std::vector<Property>& properties) {
  // The longest first, since one value may be part of another.
  std::vector<std::string> values;
  for (const Property& property : properties) {
    if (!property.value.empty()) values.push_back(property.value);
  }
  std::ranges::sort(values, std::ranges::greater(), &std::string::size);
  for (const std::string& value : values) hide(text, value);
  return text;
}

}  // namespace tapeline::kafka
