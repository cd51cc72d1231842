#include "tools/output/row_writer.hpp"

#include <algorithm>

#include "tools/output/console.hpp"
#include "tools/output/escaping.hpp"

namespace tapeline::output {
namespace {

using namespace std::string_view_literals;

char row_start(Format format) { return format == Format::jsonl ? '{' : '\0'; }

}  // namespace

Format default_format() { return results_go_to_terminal() ? Format::table : Format::jsonl; }

void RowWriter::start() {
  describing_ = false;
  separator_ = row_start(format_);
  for (Table::Column& column : columns_)
    column.dispensability = dispensable_.end() - std::ranges::find(dispensable_, column.name);
  if (format_ == Format::table) table_.emplace(columns_);
  if (format_ == Format::csv) {
    for (const Table::Column& column : columns_) field(column.name, std::string_view(column.name));
    end_row();
  }
}

void RowWriter::field(std::string_view name, std::string_view text) {
  if (begin_field(name, {0, false})) {
    if (format_ == Format::jsonl) append_json_string(out_, text);
    if (format_ == Format::csv) append_csv_cell(out_, text);
    if (format_ == Format::table) out_.append(for_terminal(text));
  }
  end_field();
}

void RowWriter::field(std::string_view name, Time time) {
  if (begin_field(name, {0, false})) {
    if (format_ == Format::jsonl) out_.push_back('"');
    append(out_, time);
    if (format_ == Format::jsonl) out_.push_back('"');
  }
  end_field();
}

void RowWriter::null_field(std::string_view name) {
  begin_field(name, {});
  if (format_ != Format::csv) out_.append(format_ == Format::jsonl ? "null"sv : Table::null_cell);
  end_field();
}

[[gnu::noinline]] void RowWriter::add_column(std::string_view name, Shape shape) {
  columns_.push_back({group_prefix_ + std::string(name), shape.width, shape.to_right});
}

bool RowWriter::begin_field(std::string_view name, Shape shape) {
  if (describing_) [[unlikely]] {
    add_column(name, shape);
    return false;
  }
  if (format_ == Format::table) return true;
  if (separator_ != '\0') out_.push_back(separator_);
  separator_ = ',';
  if (format_ == Format::jsonl && !name.empty()) {
    out_.push_back('"');
    append_text(out_, name);
    append_text(out_, R"(":)");
  }
  return true;
}

void RowWriter::end_cell() {
  table_->add_cell(fmt::to_string(out_));
  out_.clear();
}

void RowWriter::begin_group(std::string_view name, char bracket) {
  if (describing_) {
    group_prefix_ = std::string(name) + '_';
  } else if (format_ == Format::jsonl) {
    begin_field(name, {});
    out_.push_back(bracket);
    separator_ = '\0';
  }
}

void RowWriter::end_group(char bracket) {
  group_prefix_.clear();
  if (describing_ || format_ != Format::jsonl) return;
  out_.push_back(bracket);
  separator_ = ',';
}

void RowWriter::end_row() {
  if (!table_) out_.append(format_ == Format::jsonl ? "}\n"sv : "\n"sv);
  separator_ = row_start(format_);
  if (out_.size() >= 64 << 10 || (table_ && table_->waiting_cells() >= 1'000 * columns_.size())) flush();
}

void RowWriter::flush() {
  if (table_ && table_->waiting_cells() != 0) table_->print(out_, /*more_to_come=*/true);
  write_results({out_.data(), out_.size()});
  out_.clear();
}

void RowWriter::finish() {
  if (table_) table_->print(out_, /*more_to_come=*/false);
  flush();
}

}  // namespace tapeline::output
