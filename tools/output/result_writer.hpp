// Writes any number of results. Packed as for the control socket, they are cheap to hand to a second thread.
#pragma once

#include "ipc/cache.hpp"
#include "ipc/packed_results.hpp"
#include "ipc/worker_thread.hpp"
#include "tools/output/console.hpp"
#include "tools/output/output_thread.hpp"
#include "tools/output/result_rows.hpp"

namespace tapeline::output {

template <class Result, class Row = Result>
class ResultWriter {
 public:
  // A table's rows depend on one another, and notes or a progress bar must not land inside a row.
  explicit ResultWriter(Format format)
      : rows_(format, Row{Result{}}),
        thread_rows_(format, Row{Result{}}),
        is_alone_(format == Format::table || results_go_to_terminal() || results_mix_with_notes() ||
                  spare_cpu_count() == 0),
        heading_(is_alone_ ? "" : rows_.text().view()) {}

  void write(const Result& result) {
    const Row& row{result};
    if (is_alone_) return rows_.write(row);
    packed_.end_at(ipc::pack_result(result, scratch_, packed_.room(ipc::most_packed_bytes)));
    if (packed_.size() + ipc::most_packed_bytes <= RowWriter::bytes_per_write) return;
    write_heading();
    thread_.add(packed_);
  }

  // What has been written so far goes out without any further call.
  void flush() {
    if (is_alone_) return rows_.flush();
    write_heading();
    thread_.write_or_add(packed_);
  }

  // The same, but any failure to write is thrown now. It is for when the input may keep the caller waiting.
  void flush_and_wait() {
    flush();
    if (!is_alone_) thread_.finish();
  }

  void finish() { is_alone_ ? rows_.finish() : flush_and_wait(); }

 private:
  static OutputThread::Formatter formatter_of(RowWriter& rows) {
    return [&rows](std::string_view packed) -> TextBuffer& {
      rows.text().clear();
      ipc::unpack_results<Result>(packed, [&](const Result& result) {
        const Row& row{result};
        rows.add(row);
      });
      return rows.text();
    };
  }

  // Not at the start, so that a command that fails at once prints nothing.
  void write_heading() { write_results(std::exchange(heading_, {})); }

  RowWriter rows_;
  alignas(apart_bytes) RowWriter thread_rows_;
  alignas(apart_bytes) bool is_alone_;
  std::string heading_;
  TextBuffer packed_;
  ipc::BroadcastMessage scratch_;
  OutputThread thread_{formatter_of(rows_), formatter_of(thread_rows_)};  // ends before what it uses
};

}  // namespace tapeline::output
