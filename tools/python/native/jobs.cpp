// run() and query(), and their results as columns.
#include "ipc/clock.hpp"
#include "tools/jobs/backtest.hpp"
#include "tools/jobs/query.hpp"
#include "tools/python/native/bindings.hpp"
#include "tools/python/native/result_columns.hpp"

namespace tapeline::python {
namespace {

py::list to_list(const auto& texts) {
  py::list list;
  for (const std::string_view text : texts) list.append(py::reinterpret_steal<py::object>(new_str(text)));
  return list;
}

// Runs one job without the GIL, and keeps what it gives.
template <class Result, class Row = Result>
class Job {
 public:
  // work(attendant, emit) returns how many rows it rejected.
  template <class Work>
  py::tuple run(Work work) {
    std::uint64_t rejected = 0;
    {
      const WithoutGil released;
      rejected = work(attendant_, [this](const Result& result) { add(result); });
    }
    py::list columns;
    for (ResultColumns::Column& column : results_.columns()) {
      const py::bytes is_absent(reinterpret_cast<const char*>(column.is_absent.begin()),
                                column.is_absent.size());
      columns.append(py::make_tuple(column.name, static_cast<int>(column.kind), std::move(column.cells),
                                    is_absent, to_list(column.texts->names())));
    }
    return py::make_tuple(columns, to_list(notes_), rejected);
  }

 private:
  void add(const Result& result) {
    const Row& row{result};
    results_.add(row);
    if (results_.size() % rows_per_read == 0) check_signals_();
  }

  ResultColumns results_{Row{Result{}}};
  std::vector<std::string> notes_;
  SignalCheck check_signals_;
  jobs::Attendant attendant_{.note = [this](std::string_view note) { notes_.emplace_back(note); },
                             .take_turn = std::ref(check_signals_)};
};

// over(backtest, attendant, emit) returns how many rows it rejected.
template <class Over>
py::tuple run(int kind, const jobs::ViewArguments& views, Over over) {
  return jobs::with_result_of(static_cast<jobs::ResultKind>(kind), [&]<class Result>(const Result&) {
    return Job<Result>().run([&](const jobs::Attendant& attendant, const auto& emit) {
      return over(jobs::Backtest<Result>(views, attendant), attendant, emit);
    });
  });
}

py::tuple run_columns(int kind, const jobs::ViewArguments& views, const HeldColumns& held, bool backwards,
                      bool are_epochs) {
  return run(kind, views, [&](const auto& backtest, const jobs::Attendant& attendant, const auto& emit) {
    const bool needs_user_ids = static_cast<jobs::ResultKind>(kind) == jobs::ResultKind::alerts;
    ColumnSource source(held.columns, ColumnSource::ForBacktest{needs_user_ids, backwards});
    const TimeLimits limits{wall_clock_ns() + backtest.config().max_future_ns, are_epochs};
    const Counts counts = backtest.over(
        source, limits, [&] { return source.contents(); }, emit);
    for (const std::string& rejection : source.first_rejections()) attendant.note(rejection);
    if (counts.rejected() != 0) attendant.note("rejected " + output::counted(counts.rejected(), "bad row"));
    return counts.rejected();
  });
}

py::tuple run_files(int kind, const jobs::ViewArguments& views, std::vector<std::string> paths,
                    const py::dict& options) {
  jobs::FileArguments files{{.paths = std::move(paths)}, options.contains("input_tz")};
  const auto take = [&]<class Value>(const char* name, Value& value) {
    if (options.contains(name)) value = options[name].cast<Value>();
  };
  take("columns", files.options.columns);
  take("asset", files.options.asset);
  take("input_tz", files.options.input_tz);
  take("time_format", files.options.time_format);
  take("decimal", files.options.decimal);
  take("rejects", files.options.rejects_path);
  take("bar_length_ns", files.options.bar_length_ns);
  take("signed_amounts", files.options.signed_amounts);
  return run(kind, views, [&](const auto& backtest, const jobs::Attendant&, const auto& emit) {
    return backtest.over_files(files, emit);
  });
}

py::tuple run_history(int kind, const jobs::ViewArguments& views, const std::string& directory) {
  return run(kind, views, [&](const auto& backtest, const jobs::Attendant&, const auto& emit) {
    backtest.over_history(directory, emit);
    return std::uint64_t{0};
  });
}

py::tuple query(int kind, std::string engine, std::string directory, std::vector<std::string> assets,
                std::int64_t since_ns, std::int64_t until_ns, std::string interval, std::string quantile,
                std::uint64_t limit) {
  const jobs::QueryArguments arguments{
      std::move(engine),
      std::move(directory),
      static_cast<ipc::QueryKind>(kind),
      {std::move(assets), since_ns, until_ns, std::move(interval), std::move(quantile), limit}};
  return ipc::with_result_of(arguments.kind, [&]<class Result>(const Result&) {
    return Job<Result, output::LiveRow<Result>>().run(
        [&](const jobs::Attendant& attendant, const auto& emit) {
          jobs::query<Result>(arguments, attendant, emit);
          return std::uint64_t{0};
        });
  });
}

}  // namespace

void bind_jobs(py::module_& module) {
  py::class_<Cells>(module, "Cells", py::buffer_protocol()).def_buffer([](Cells& cells) {
    return py::buffer_info(cells.begin(), std::ssize(cells));
  });
  py::class_<jobs::ViewArguments>(module, "Views").def(py::init<std::string, runtime::Shortcuts>());
  module.def("run_columns", run_columns);
  module.def("run_files", run_files);
  module.def("run_history", run_history);
  module.def("query", query);
  module.def("parse_time_ns", jobs::parse_time_ns);
}

}  // namespace tapeline::python
