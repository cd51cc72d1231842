// What the program prints, read back.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tapeline::testing {

// Each field as text. Equal numbers have equal texts, and a nested field has a name such as
// "feeds.0.applied".
using Row = std::map<std::string, std::string>;
using Rows = std::vector<Row>;

// These throw for anything that is not JSON.
Rows rows_of_json_lines(std::string_view lines);
Rows rows_of_json_array(std::string_view array);

// With a header, and no quoted cells.
Rows rows_of_csv(const std::string& text);

// How the rows differ from those expected, in the fields that these have; empty if they do not.
std::string difference(const Rows& actual, const Rows& expected);

Rows without(Rows rows, const std::vector<std::string>& fields);

double number(const Row& row, const std::string& field);
std::int64_t time_ns(const Row& row, const std::string& field);

}  // namespace tapeline::testing
