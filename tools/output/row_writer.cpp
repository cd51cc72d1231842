#include "tools/output/row_writer.hpp"

#include <algorithm>

#include "tools/output/console.hpp"

namespace tapeline::output {

Format default_format() { return results_go_to_terminal() ? Format::table : Format::jsonl; }

void RowWriter::start() {
  describing_ = false;
  uses_names_ = format_ == Format::jsonl;
  text_.clear();
  for (Table::Column& column : columns_)
    column.dispensability = dispensable_.end() - std::ranges::find(dispensable_, column.name);
  if (format_ == Format::table) table_.emplace(columns_);
  if (format_ == Format::csv) {
    for (const Table::Column& column : columns_) field(column.name, std::string_view(column.name));
    end_row();
  }
}

char* RowWriter::put_escaped(char* out, std::string_view text) const {
  if (format_ == Format::jsonl) return put_json_string(out, text);
  return format_ == Format::csv ? put_csv_cell(out, text) : put_for_terminal(out, text);
}

void RowWriter::add_column(std::string_view name, Shape shape) {
  columns_.push_back({group_prefix_ + std::string(name), shape.width, shape.to_right});
}

void RowWriter::add_dispensable(std::initializer_list<std::string_view> names) {
  dispensable_.insert(dispensable_.begin(), names);
}

void RowWriter::begin_group(std::string_view name, char bracket) {
  if (describing_) {
    group_prefix_ = std::string(name) + '_';
  } else if (format_ == Format::jsonl) {
    text_.end_at(put_text(begin_field(name, {}), {&bracket, 1}));
  }
}

void RowWriter::end_group(char bracket) {
  group_prefix_.clear();
  if (describing_ || format_ != Format::jsonl) return;
  char* const end = text_.room(2);
  const bool has_fields = end[-1] == separator_;
  end_field(put_text(has_fields ? end - 1 : end, {&bracket, 1}));
}

void RowWriter::print_table(bool more_to_come) {
  write_results(table_->print(text_.view(), more_to_come));
  text_.clear();
  table_rows_ = 0;
}

void RowWriter::flush() {
  if (text_.size() == 0) return;
  if (table_) return print_table(/*more_to_come=*/true);
  write_results(text_.view());
  text_.clear();
}

void RowWriter::finish() { table_ ? print_table(/*more_to_come=*/false) : flush(); }

}  // namespace tapeline::output
