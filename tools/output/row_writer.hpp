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

#include <tapeline/text.hpp>

#include "tools/output/escaping.hpp"
#include "tools/output/table.hpp"
#include "tools/output/text_buffer.hpp"
#include "tools/output/values.hpp"

namespace tapeline::output {

enum class Format { table, csv, jsonl };

// A table on a terminal, and otherwise JSON Lines.
Format default_format();

class RowWriter {
 public:
  static constexpr std::size_t bytes_per_write = 64 << 10;

  // For rows like this one. Its values do not matter.
  template <class Row>
  RowWriter(Format format, const Row& sample) : format_(format) {
    describe(sample, *this);
    start();
  }

  template <class Row>
  void write(const Row& row) {
    add(row);
    if (table_ ? ++table_rows_ == rows_per_table_write : text_.size() >= bytes_per_write) flush();
  }

  // Passes on what has been written so far. finish() also gives a table with no rows its heading.
  void flush();
  void finish();

  // For a caller that passes on the text itself, in any format but a table.
  template <class Row>
  void add(const Row& row) {
    if (format_ == Format::jsonl) text_.append("{");
    describe(row, *this);
    end_row();
  }
  TextBuffer& text() { return text_; }

  void field(std::string_view name, std::string_view text) {
    char* const out = put_quote(begin_field(name, {0, false}, escaped_room_bytes(text)));
    const bool is_plain = copy_if_plain(out, text) && (text.empty() || !starts_formula(text.front()));
    end_field(put_quote(is_plain ? out + text.size() : put_escaped(out, text)));
  }
  void field(std::string_view name, Time time) {
    end_field(put_quote(put(put_quote(begin_field(name, {0, false})), time)));
  }
  void field(std::string_view name, double number) { finite_field(name, number, number); }
  void field(std::string_view name, Rounded number) { finite_field(name, number, number.value); }
  template <std::unsigned_integral Number>
  void field(std::string_view name, Number number) {
    if constexpr (std::same_as<Number, bool>) {
      char* const out = begin_field(name, {5, false});
      end_field(number ? put_text(out, "true") : put_text(out, "false"));
    } else {
      end_field(put(begin_field(name, {0, true}), std::uint64_t{number}));
    }
  }
  template <class Value>
  void field(std::string_view name, const std::optional<Value>& value) {
    if (value || describing_) return field(name, value.value_or(Value{}));
    null_field(name);
  }

  // The fields that a narrow terminal can do without, the least needed first.
  void dispensable(std::initializer_list<std::string_view> names) {
    if (describing_) add_dispensable(names);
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

  static constexpr std::size_t rows_per_table_write = 1'000;

  static char* put_text(char* out, std::string_view text) {
    detail::copy_short(out, text.data(), text.size());
    return out + text.size();
  }

  char* put_quote(char* out) const {
    *out = '"';
    return out + (format_ == Format::jsonl ? 1 : 0);
  }

  // Returns where its value goes.
  char* begin_field(std::string_view name, Shape shape, std::size_t value_bytes = value_room_bytes) {
    constexpr std::size_t punctuation_bytes = 8;
    char* out = text_.room(name.size() + value_bytes + punctuation_bytes);
    if (!uses_names_) return out;
    if (describing_) [[unlikely]]
      add_column(name, shape);
    return name.empty() ? out : put_text(put_text(put_text(out, "\""), name), "\":");
  }

  // Every field gets a separator, and the end of a row or a group takes back the last.
  void end_field(char* end) {
    *end = separator_;
    text_.end_at(end + 1);
  }

  template <class Number>
  void finite_field(std::string_view name, Number number, double value) {
    if (!std::isfinite(value) && !describing_) return null_field(name);
    end_field(put(begin_field(name, {10, true}), number));
  }

  void null_field(std::string_view name) {
    char* const out = begin_field(name, {});
    if (format_ == Format::csv) return end_field(out);
    end_field(format_ == Format::jsonl ? put_text(out, "null") : put_text(out, Table::null_cell));
  }

  void end_row() {
    if (table_) return;
    char* const end = text_.room(1);
    text_.end_at(format_ == Format::jsonl ? put_text(end - 1, "}\n") : put_text(end - 1, "\n"));
  }

  void start();
  char* put_escaped(char* out, std::string_view text) const;
  void add_column(std::string_view name, Shape shape);
  void add_dispensable(std::initializer_list<std::string_view> names);
  void begin_group(std::string_view name, char bracket);
  void end_group(char bracket);
  void print_table(bool more_to_come);

  Format format_;
  char separator_ = format_ == Format::table ? Table::cell_end : ',';
  bool describing_ = true;
  bool uses_names_ = true;  // while describing, and in JSON
  std::vector<Table::Column> columns_;
  std::vector<std::string_view> dispensable_;
  std::string group_prefix_;
  std::optional<Table> table_;
  std::size_t table_rows_ = 0;  // in `text_`
  TextBuffer text_;
};

}  // namespace tapeline::output
