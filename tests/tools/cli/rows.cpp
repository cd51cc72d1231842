#include "tests/tools/cli/rows.hpp"

#include <simdjson.h>

#include <stdexcept>

#include <absl/strings/str_split.h>
#include <absl/time/time.h>
#include <fmt/core.h>

namespace tapeline::testing {
namespace {

// NOLINTNEXTLINE(misc-no-recursion)
void add_fields(Row& row, const std::string& name, simdjson::dom::element value) {
  const std::string prefix = name.empty() ? "" : name + '.';
  if (value.is_object()) {
    for (const auto field : simdjson::dom::object(value))
      add_fields(row, prefix + std::string(field.key), field.value);
  } else if (value.is_array()) {
    int index = 0;
    for (const auto item : simdjson::dom::array(value))
      add_fields(row, prefix + std::to_string(index++), item);
  } else if (value.is_string()) {
    row[name] = std::string_view(value);
  } else {
    row[name] = value.is_number() ? fmt::format("{}", static_cast<double>(value)) : simdjson::minify(value);
  }
}

std::vector<std::string> lines_of(std::string_view text) {
  return absl::StrSplit(std::string(text), absl::ByAnyChar("\r\n"), absl::SkipEmpty());
}

}  // namespace

Rows rows_of_json_lines(std::string_view lines) {
  simdjson::dom::parser parser;
  Rows rows;
  for (const std::string& line : lines_of(lines))
    add_fields(rows.emplace_back(), "", parser.parse(line).value());
  return rows;
}

Rows rows_of_json_array(std::string_view array) {
  simdjson::dom::parser parser;
  const simdjson::dom::array items = parser.parse(array.data(), array.size());
  Rows rows;
  for (const auto item : items) add_fields(rows.emplace_back(), "", item);
  return rows;
}

Rows rows_of_csv(const std::string& text) {
  const std::vector<std::string> lines = lines_of(text);
  const std::vector<std::string> names = absl::StrSplit(lines.at(0), ',');
  Rows rows(lines.size() - 1);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const std::vector<std::string> cells = absl::StrSplit(lines[index + 1], ',');
    for (std::size_t column = 0; column < cells.size(); ++column)
      rows[index][names.at(column)] = cells[column];
  }
  return rows;
}

std::string difference(const Rows& actual, const Rows& expected) {
  for (std::size_t index = 0; index < std::min(actual.size(), expected.size()); ++index) {
    for (const auto& [name, value] : expected[index]) {
      const auto found = actual[index].find(name);
      if (found == actual[index].end()) return fmt::format("row {} has no {}", index + 1, name);
      if (found->second != value)
        return fmt::format("row {}: {} is {}, not {}", index + 1, name, found->second, value);
    }
  }
  return actual.size() == expected.size() ? ""
                                          : fmt::format("{} rows, not {}", actual.size(), expected.size());
}

Rows without(Rows rows, const std::vector<std::string>& fields) {
  for (Row& row : rows) {
    for (const std::string& field : fields) row.erase(field);
  }
  return rows;
}

double number(const Row& row, const std::string& field) { return std::stod(row.at(field)); }

std::int64_t time_ns(const Row& row, const std::string& field) {
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, row.at(field), &time, nullptr)) {
    throw std::runtime_error(row.at(field) + " is not a time");
  }
  return absl::ToUnixNanos(time);
}

}  // namespace tapeline::testing
