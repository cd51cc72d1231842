#include "feeders/kafka/misfits.hpp"

#include <algorithm>
#include <array>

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
