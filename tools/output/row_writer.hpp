// Writes rows to standard output as a table, CSV or JSON Lines.
//
// A kind of row is described once, by a function `void describe(const Row&, RowWriter&)` that calls
// field() for each of its fields. Every format, and its heading, follows from that.
#pragma once

#include <cmath>
#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "tools/output/table.hpp"
#include "tools/output/values.hpp"

namespace tapeline::output {

enum class Format { table, csv, jsonl };

// A table on a terminal, and otherwise JSON Lines.
Format default_format();

class RowWriter {
 public:
  // For rows like this one. Its values do not matter.
  template <class Row>
  RowWriter(Format format, const Row& sample) : format_(format) {
    describe(sample, *this);
    start();
  }

  template <class Row>
  void write(const Row& row) {
    describe(row, *this);
    end_row();
  }

  // Passes on what has been written so far. finish() also gives a table with no rows its heading.
  void flush();
  void finish();

  void field(std::string_view name, std::string_view text);
  void field(std::string_view name, Time time);
  void field(std::string_view name, double number) { finite_field(name, number, number); }
  void field(std::string_view name, Rounded number) { finite_field(name, number, number.value); }
  template <std::unsigned_integral Number>
  void field(std::string_view name, Number number) {
    if constexpr (std::same_as<Number, bool>) {
      if (begin_field(name, {5, false})) out_.append(std::string_view(number ? "true" : "false"));
    } else {
      if (begin_field(name, {0, true})) append(out_, std::uint64_t{number});
    }
    end_field();
  }
  template <class Value>
  void field(std::string_view name, const std::optional<Value>& value) {
    if (value || describing_) return field(name, value.value_or(Value{}));
    null_field(name);
  }

  // The fields that a narrow terminal can do without, the least needed first.
  void dispensable(std::initializer_list<std::string_view> names) {
    if (describing_) dispensable_.insert(dispensable_.begin(), names);
  }

  // An object in JSON, and elsewhere columns named `name_field`.
  template <class Row>
  void group(std::string_view name, const Row& row) {
    begin_group(name, '{');
    describe(row, *this);
    end_group('}');
  }

  // Only JSON can hold one.
  template <class Row>
  void list(std::string_view name, std::span<const Row> rows) {
    if (format_ != Format::jsonl || describing_) return;
    begin_group(name, '[');
    for (const Row& row : rows) group({}, row);
    end_group(']');
  }

 private:
  struct Shape {
    std::size_t width;
    bool to_right;
  };

  template <class Number>
  void finite_field(std::string_view name, Number number, double value) {
    if (!std::isfinite(value) && !describing_) return null_field(name);
    if (begin_field(name, {10, true})) append(out_, number);
    end_field();
  }

  void start();
  // Returns whether the value is wanted.
  bool begin_field(std::string_view name, Shape shape);
  void add_column(std::string_view name, Shape shape);
  void end_field() {
    if (table_) end_cell();
  }
  void end_cell();
  void null_field(std::string_view name);
  void begin_group(std::string_view name, char bracket);
  void end_group(char bracket);
  void end_row();

  Format format_;
  bool describing_ = true;
  std::vector<Table::Column> columns_;
  std::vector<std::string_view> dispensable_;
  std::string group_prefix_;
  std::optional<Table> table_;
  fmt::memory_buffer out_;
  char separator_ = '\0';  // due before the next field
};

}  // namespace tapeline::output
