#include <algorithm>
#include <list>

#include <fmt/core.h>

#include <tapeline/error.hpp>

#include "feeders/files/causes.hpp"
#include "feeders/files/rows.hpp"
#include "feeders/files/survey.hpp"
#include "feeders/files/text.hpp"
#include "feeders/files/time_census.hpp"

namespace tapeline::feeders {
namespace {

constexpr std::size_t most_file_bytes = 64 << 20;
constexpr std::size_t most_pipe_bytes = 8 << 20;  // which wait in memory
constexpr std::size_t patience_lines = 100;

// Gathers evidence from the first rows.
class Sample final : public RowSink {
 public:
  explicit Sample(Layout& layout)
      : layout_(layout), options_(layout.settings->options), times_(layout.times) {}

  void take(const Chunk& chunk) {
    chunk_ = &chunk;
    read_rows(chunk, layout_, *this);
  }

  void add(const RowGroup& group) override {
    for (std::size_t index = 0; index < group.size; ++index) weigh_row(group.rows[index], {&group, index});
  }

  void reject(std::string_view row, std::string cause) override {
    if (misses_++ == 0) first_miss_ = at(row, fmt::format("{}: {}", cause, excerpt(row)));
  }

  void pass_over(std::string_view row) override {
    reject(row, "the message has no price or amount, or is of another kind");
  }

  std::size_t rows() const { return census_.rows(); }
  std::size_t misses() const { return misses_; }

  // What is still ambiguous. Empty if nothing is.
  std::string_view doubt() const {
    if (!census_.ambiguity().empty()) return census_.ambiguity();
    return points_ + commas_ == 0 ? std::string_view(ambiguous_number_) : "";
  }

  std::string explain_no_record() const {
    return fmt::format(
        "{}. No line so far is a trade or a bar. JSON Lines has one object on each line, and --columns gives "
        "the paths in it, such as time=data.T,asset=data.s,price=data.p,amount=data.q",
        first_miss_);
  }

  void conclude(Reporter& reporter) {
    census_.conclude(layout_);
    if (!doubt().empty()) throw Error(std::string(doubt()));
    // The minority become bad rows.
    if (points_ + commas_ != 0)
      layout_.decimal_mark = commas_ > points_ ? DecimalMark::comma : DecimalMark::point;

    if (layout_.holds_bars && layout_.supplies[Field::amount] && rows() > 1 && !has_volume_) {
      reporter.note(layout_, "the first bars have no volume; --columns volume=NAME takes another column");
    }
  }

 private:
  void weigh_row(std::string_view row, Cells cells) {
    if (rows() >= TimeCensus::usual_rows && doubt().empty()) return;
    const ParsedTime time = parse_time(times_, cells);
    if (layout_.is_json() && (is_present(cells[Field::time]) || is_present(cells[Field::date])))
      note_fields(cells);
    if (time.fault == TimeFault::unreadable) return reject(row, explain(time.fault, cells));
    census_.add(cells[Field::date], cells[Field::time], time, layout_,
                [&](std::string_view cause) { return at(row, cause); });
    for (const Field field : number_fields) weigh_number(row, field, cells[field]);
  }

  void note_fields(Cells cells) {
    const bool is_first = !layout_.has_times();
    for (const Field field : all_fields) layout_.supplies[field] |= is_present(cells[field]);
    if (is_first) layout_.holds_bars = makes_bars(layout_.supplies, layout_.settings->columns);
  }

  void weigh_number(std::string_view row, Field field, std::string_view cell) {
    if (cell.empty()) return;
    if (field == Field::amount && parse_number(cell, layout_.decimal_mark) != 0.0) has_volume_ = true;
    if (!options_.decimal.empty()) return;
    if (const auto mark = proven_mark(cell)) {
      ++(*mark == DecimalMark::point ? points_ : commas_);
    } else if (ambiguous_number_.empty() && is_ambiguous_number(cell, layout_.decimal_mark)) {
      ambiguous_number_ = at(row, explain_number(field, cell, layout_));
    }
  }

  std::string explain(TimeFault fault, Cells cells) const {
    return explain_time(fault, cells[Field::date], cells[Field::time], layout_);
  }

  std::string at(std::string_view row, std::string_view cause) const {
    return fmt::format("{}:{}: {}", layout_.name, chunk_->line_of(row), cause);
  }

  Layout& layout_;
  const FileOptions& options_;
  TimeParser times_;
  TimeCensus census_;
  const Chunk* chunk_ = nullptr;

  std::size_t misses_ = 0;
  std::size_t points_ = 0;
  std::size_t commas_ = 0;
  bool has_volume_ = false;

  // Examples, for messages. Empty until one is seen.
  std::string first_miss_;
  std::string ambiguous_number_;
};

DecimalMark initial_mark(const Layout& layout) {
  const std::string& flag = layout.settings->options.decimal;
  if (!flag.empty()) return flag == "comma" ? DecimalMark::comma : DecimalMark::point;
  // Spreadsheets write semicolons where the comma is the decimal mark.
  return layout.separator == ';' ? DecimalMark::unsettled : DecimalMark::likely_point;
}

// A misspelt path would otherwise look like a field that is merely absent.
void check_json_fields(const Layout& layout, bool is_pipe, Reporter& reporter) {
  const ColumnChoice& columns = layout.settings->columns;
  for (const Field field : all_fields) {
    if (!columns.is_named(field) || layout.supplies[field]) continue;
    const std::string cause = fmt::format("the first records have nothing at {}, which --columns names",
                                          excerpt(columns.names[field]));
    const bool may_come_later = field == Field::user_id || field == Field::trade_id ||
                                (is_pipe && (field == Field::price || field == Field::amount));
    if (!may_come_later) throw Error(fmt::format("{}: {}", layout.name, cause));
    reporter.note(layout, cause);
  }
  const std::string lack =
      explain_partial_bar(layout.supplies, columns, layout.supplies[Field::price] ? "price" : "NAME");
  if (!lack.empty()) throw Error(fmt::format("{}: the first records have {}", layout.name, lack));
}

}  // namespace

void survey_cells(ChunkReader& reader, Layout& layout, Reporter& reporter) {
  const bool is_pipe = reader.file().is_pipe();
  layout.decimal_mark = initial_mark(layout);
  Sample sample(layout);
  std::list<Chunk> held;
  bool said_why = false;
  Chunk chunk;
  for (std::size_t bytes = 0; bytes < (is_pipe ? most_pipe_bytes : most_file_bytes) && reader.read(chunk);) {
    bytes += chunk.text().size() + text_padding_bytes;
    sample.take(chunk);
    if (is_pipe) held.emplace_back(chunk.text()).origin = chunk.origin;
    // A pipe's first row may be all there is.
    if (sample.rows() >= (is_pipe ? 1 : TimeCensus::usual_rows) && sample.doubt().empty()) break;

    const bool all_bad = layout.has_times() && sample.rows() == 0 && sample.misses() >= patience_lines;
    if (all_bad) break;
    if (!is_pipe || said_why) continue;
    said_why = !sample.doubt().empty() || sample.misses() >= patience_lines;
    if (!said_why) continue;
    const std::string why = sample.rows() == 0 ? sample.explain_no_record() : std::string(sample.doubt());
    reporter.note(why + " (reading on, in case a later line settles it)");
  }
  reader.put_back(std::move(held));

  if (layout.is_json()) {
    if (!layout.has_times()) throw Error(sample.explain_no_record());
    check_json_fields(layout, is_pipe, reporter);
  }
  sample.conclude(reporter);
}

}  // namespace tapeline::feeders
