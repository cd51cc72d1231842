// Takes hold of the arrays that tapeline/_table.py has prepared. It uses the buffer protocol and not
// NumPy's own interface, so that one build serves every version of NumPy.
#include "ipc/engine_link.hpp"
#include "tools/jobs/backtest.hpp"
#include "tools/python/native/arrow_texts.hpp"
#include "tools/python/native/bindings.hpp"
#include "tools/python/native/numpy_texts.hpp"

namespace tapeline::python {
namespace {

struct Texts {
  std::vector<py::buffer_info> buffers;
  TextColumnPointer column;
};

template <class Value>
std::span<const Value> hold(const py::buffer& array, std::vector<py::buffer_info>& buffers) {
  const py::buffer_info& buffer = buffers.emplace_back(array.request());
  if (buffer.ndim != 1 || (buffer.size > 1 && buffer.strides[0] != buffer.itemsize))
    throw py::type_error("a column must be contiguous");
  const auto* const end = static_cast<const char*>(buffer.ptr) + buffer.size * buffer.itemsize;
  return {static_cast<const Value*>(buffer.ptr), reinterpret_cast<const Value*>(end)};
}

Texts of_objects(const py::buffer& array, const py::handle& missing, std::string field) {
  Texts texts;
  texts.column = object_texts(hold<PyObject*>(array, texts.buffers), missing.ptr(), std::move(field));
  return texts;
}

template <class Character>
Texts of_fixed(const py::buffer& array, std::size_t width) {
  Texts texts;
  texts.column = fixed_texts(hold<Character>(array, texts.buffers), width);
  return texts;
}

Texts of_codes(const py::buffer& codes, Texts& dictionary) {
  Texts texts{std::move(dictionary.buffers)};
  const auto bytes = hold<std::byte>(codes, texts.buffers);
  const auto width = static_cast<std::size_t>(texts.buffers.back().itemsize);
  texts.column = coded_texts({bytes.data(), bytes.size() / width, width}, {}, std::move(dictionary.column));
  return texts;
}

std::optional<Texts> of_arrow(const py::capsule& stream) {
  auto column = arrow_texts(
      *static_cast<ArrowArrayStream*>(or_throw(PyCapsule_GetPointer(stream.ptr(), "arrow_array_stream"))));
  return column ? std::optional(Texts{{}, std::move(column)}) : std::nullopt;
}

// From their settings, or the name of an engine.
ipc::ViewSummary summary_of(const py::object& views) {
  if (!py::isinstance<py::str>(views)) {
    const auto& arguments = views.cast<const jobs::ViewArguments&>();
    return runtime::load_config(arguments.config_path, arguments.shortcuts).summary();
  }
  const auto engine = ipc::EngineLink::open(views.cast<std::string>());
  if (!engine) ipc::throw_no_engine(views.cast<std::string>());
  return engine->header().views;
}

TimeFaults read_texts_as_times(Texts& times, Texts* dates, const py::buffer& times_ns,
                               const py::object& views, const std::string& zone, const std::string& format) {
  const jobs::FileArguments files{{.input_tz = zone.empty() ? "UTC" : zone, .time_format = format},
                                  !zone.empty()};
  const feeders::FileOptions options = files.options_for(summary_of(views), 0, {});
  const py::buffer_info out = times_ns.request(/*writable=*/true);
  const WithoutGil released;
  SignalCheck check_signals;
  return read_times(*times.column, dates != nullptr ? dates->column.get() : nullptr, options,
                    {static_cast<std::int64_t*>(out.ptr), times.column->size()}, std::ref(check_signals));
}

std::unique_ptr<HeldColumns> hold_columns(const py::dict& arrays, std::int64_t time_unit_ns,
                                          TimeFaults time_faults, std::int64_t bar_length_ns) {
  auto held = std::make_unique<HeldColumns>();
  Columns& columns = held->columns;
  const auto take = [&]<class Value>(const std::string& name, std::span<const Value>& column) {
    if (arrays.contains(name)) column = hold<Value>(arrays[name.c_str()], held->buffers);
  };
  const auto take_texts = [&](const char* name) {
    return arrays.contains(name) ? held->texts.emplace_back(arrays[name]).cast<Texts&>().column.get()
                                 : nullptr;
  };
  take("time", columns.times);
  take("trade_id", columns.trade_ids);
  take("lacks_trade_id", columns.lacks_trade_id);
  take("position", columns.positions);
  for (const feeders::Field field : feeders::number_fields)
    take(std::string(name_of(field)), columns.numbers[field]);
  columns.assets = take_texts("asset");
  columns.user_ids = take_texts("user_id");
  columns.time_unit_ns = time_unit_ns;
  columns.time_faults = std::move(time_faults);
  columns.bar_length_ns = bar_length_ns;
  return held;
}

std::optional<std::pair<std::string_view, std::size_t>> usual_name(std::string_view name) {
  const auto usual = feeders::find_usual_name(name);
  return usual ? std::optional(std::pair(name_of(usual->field), usual->rank)) : std::nullopt;
}

}  // namespace

void bind_columns(py::module_& module) {
  py::class_<Texts>(module, "Texts")
      .def_static("of_objects", of_objects)
      .def_static("of_bytes", of_fixed<char>)
      .def_static("of_characters", of_fixed<char32_t>)
      .def_static("of_codes", of_codes)
      .def_static("of_arrow", of_arrow);
  module.def("read_times", read_texts_as_times);
  py::class_<HeldColumns>(module, "Columns").def(py::init(&hold_columns));
  module.def("usual_name", usual_name);
  module.def("parse_bar_length_ns", jobs::parse_bar_length_ns);
  module.attr("ABSENT") = pack(std::nullopt);
}

}  // namespace tapeline::python
