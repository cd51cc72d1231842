#include "feeders/kafka/misfits.hpp"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <optional>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <tapeline/error.hpp>

#include "feeders/files/rows.hpp"
#include "feeders/files/text.hpp"

namespace tapeline::kafka {
namespace {

using feeders::Field;

// The fields that the file reader finds in a line, if it takes that for a record.
feeders::PerField<bool> fields_in(const std::string& line, const feeders::Layout& layout) {
  struct Finder final : feeders::RowSink {
    void add(const feeders::RowGroup& group) override {
      for (const Field field : feeders::all_fields) has[field] = feeders::is_present(group.columns[field][0]);
    }
    void reject(std::string_view /*row*/, std::string /*cause*/) override {}
    void pass_over(std::string_view /*row*/) override {}

    feeders::PerField<bool> has;
  } finder;
  try {
    feeders::read_json_rows(feeders::Chunk(line + '\n'), layout, finder);
  } catch (const Error&) {
    return {};  // nested too deep
  }
  return finder.has;
}

std::optional<simdjson::dom::element> first_object_in(simdjson::dom::element value) {
  simdjson::dom::array array;
  if (value.get(array) != simdjson::SUCCESS) return std::nullopt;
  for (const simdjson::dom::element item : array) {
    if (item.is_object()) return item;
  }
  return std::nullopt;
}

bool meets_array_of_objects(simdjson::dom::element value, std::string_view path) {
  while (!first_object_in(value)) {
    const std::size_t dot = path.find('.');
    if (dot == std::string_view::npos || value[path.substr(0, dot)].get(value) != simdjson::SUCCESS)
      return false;
    path.remove_prefix(dot + 1);
  }
  return true;
}

std::string in_quotes(std::string_view text) {
  std::string quoted = "\"";
  for (const char byte : text) {
    const bool is_plain = static_cast<unsigned char>(byte) >= ' ' && byte != '"' && byte != '\\';
    quoted += is_plain ? std::string(1, byte) : fmt::format("\\u{:04x}", static_cast<int>(byte));
  }
  return quoted + '"';
}

}  // namespace

bool looks_like_data(std::string_view text) {
  // A trade has a time, and a price or an amount.
  const auto ends_number = [](char left, char right) {
    return feeders::is_digit(left) && !feeders::is_digit(right);
  };
  const std::string lower = absl::AsciiStrToLower(std::string(text));
  const auto first_end = std::ranges::adjacent_find(lower, ends_number);
  if (first_end == lower.end() || std::none_of(first_end + 1, lower.end(), feeders::is_digit)) return false;
  constexpr std::array chatter{"heartbeat", "subscri", "\"ping\"", "\"pong\""};
  return std::ranges::none_of(chatter,
                              [&](const char* word) { return lower.find(word) != std::string::npos; });
}

bool holds_array_of_trades(std::string_view text, const feeders::Layout& layout) {
  thread_local simdjson::dom::parser parser;
  simdjson::dom::element root;
  if (!feeders::contains(text, '[') || parser.parse(text.data(), text.size()).get(root) != simdjson::SUCCESS)
    return false;
  // The empty path of a field that is not named tries the top.
  const auto is_blocked = [&](const std::string& path) { return meets_array_of_objects(root, path); };
  if (std::ranges::any_of(layout.settings->columns.names.values, is_blocked)) return true;

  simdjson::dom::object members;
  if (root.get(members) != simdjson::SUCCESS) return false;
  bool has_trade = false;
  for (const simdjson::dom::key_value_pair member : members) {
    const auto object = first_object_in(member.value);
    has_trade = has_trade || (object && fields_in(simdjson::minify(*object), layout)[Field::time]);
  }
  return has_trade;
}

std::string line_with_asset(std::string_view text, std::string_view asset, const feeders::Layout& layout) {
  std::string line(text);
  std::ranges::replace_if(line, feeders::is_line_end, '\t');
  if (asset.empty() || fields_in(line, layout)[Field::asset]) return line + '\n';
  // A key with dots in it matches the path of that spelling.
  const std::string& path = layout.settings->columns.names[Field::asset];
  const std::string member = in_quotes(path.empty() ? "asset" : path) + ':' + in_quotes(asset);
  std::string_view rest = feeders::trim(line);
  return fmt::format(
      "{{{},{}\n", member,
      feeders::consume_prefix(rest, "{") ? std::string(rest) : fmt::format("\"message\":{}}}", rest));
}

}  // namespace tapeline::kafka
