#include <tapeline/producer.hpp>

#include "feeders/publishing.hpp"
#include "ipc/engine_link.hpp"
#include "tools/jobs/attended_source.hpp"
#include "tools/python/native/bindings.hpp"
#include "tools/python/native/client_handle.hpp"
#include "tools/python/native/quick_arguments.hpp"

namespace tapeline::python {
namespace {

struct Figures {
  std::uint64_t published = 0;
  std::uint64_t new_epochs = 0;

  Figures() = default;
  explicit Figures(const Producer& producer)
      : published(producer.published()), new_epochs(producer.new_epochs()) {}
};

using Handle = ClientHandle<Producer, Figures>;

// In both of these the asset comes last: converting a number may run code that closes the handle.
Trade to_trade(QuickCall call, Handle& handle) {
  static const Parameters parameters("time_ns", "asset", "price", "amount", "user_id", "trade_id",
                                     "position");
  const auto [time, asset, price, amount, user_id, trade_id, position] = parameters.match(call);
  Trade trade{.time_ns = time.required<std::int64_t>(),
              .price = price.optional<double>(),
              .amount = amount.optional<double>(),
              .user_id = user_id.optional<std::string_view>().value_or(""),
              .trade_id = trade_id.optional<std::uint64_t>(),
              .position = position.optional<std::uint64_t>()};
  trade.asset = handle.get().asset(asset.required<std::string_view>());
  return trade;
}

Bar to_bar(QuickCall call, Handle& handle) {
  static const Parameters parameters("time_ns", "asset", "length_ns", "open", "high", "low", "close",
                                     "volume", "position");
  const auto [time, asset, length, open, high, low, close, volume, position] = parameters.match(call);
  Bar bar{.time_ns = time.required<std::int64_t>(),
          .length_ns = length.required<std::int64_t>(),
          .open = open.required<double>(),
          .high = high.required<double>(),
          .low = low.required<double>(),
          .close = close.required<double>(),
          .volume = volume.optional<double>().value_or(0),
          .position = position.optional<std::uint64_t>()};
  bar.asset = handle.get().asset(asset.required<std::string_view>());
  return bar;
}

// It keeps the GIL unless it has to wait: a busy thread would take 5 ms to give it back.
template <auto ToRecord, bool Waits>
PyObject* publish(PyObject* self, PyObject* const* values, Py_ssize_t count, PyObject* keywords) try {
  auto& handle = py::handle(self).cast<Handle&>();
  const auto record = ToRecord({values, count, keywords}, handle);
  const bool is_published = handle.get().try_publish(record) == PublishStatus::published;
  if (!Waits) return py::bool_(is_published).release().ptr();
  if (!is_published) handle.without_gil([&](Producer& producer) { producer.publish(record); });
  return py::none().release().ptr();
} catch (...) {
  // A pybind11 function that only rethrows has the exception translated as any other.
  const py::cpp_function rethrow([error = std::current_exception()] { std::rethrow_exception(error); });
  return PyObject_CallNoArgs(rethrow.ptr());
}

template <auto ToRecord, bool Waits>
void add_method(py::class_<Handle>& type, const char* name, const char* help) {
  static PyMethodDef method{
      name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(publish<ToRecord, Waits>)),
      METH_FASTCALL | METH_KEYWORDS, help};
  type.attr(name) = py::reinterpret_steal<py::object>(
      or_throw(PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(type.ptr()), &method)));
}

void publish_columns(Handle& handle, const HeldColumns& held) {
  handle.without_gil([&](Producer& producer) {
    const jobs::Attendant attendant{.take_turn = [&] { handle.take_turn(); }};
    ColumnSource columns(held.columns);
    jobs::AttendedSource source(columns, attendant);
    feeders::publish_all(source, producer);
  });
}

// For each outcome: its name, its cause in words and its count.
auto flush(Handle& handle) {
  const Counts counts = handle.without_gil([](Producer& producer) { return producer.flush(); });
  std::vector<std::tuple<std::string_view, std::string_view, std::uint64_t>> outcomes;
  for (std::size_t index = 0; index < outcome_count; ++index) {
    const auto outcome = static_cast<Outcome>(index);
    outcomes.emplace_back(name_of(outcome), describe(outcome), counts[outcome]);
  }
  return outcomes;
}

bool is_running(const std::string& engine) {
  const auto link = ipc::EngineLink::open(engine);
  return link && link->state() == EngineState::running;
}

}  // namespace

void bind_producer(py::module_& module) {
  py::class_<Handle> type(module, "Producer");
  type.def(py::init([](std::string engine, std::string feed, std::optional<double> timeout) {
        return std::make_unique<Handle>(
            "Producer", ProducerOptions{std::move(engine), std::move(feed), to_timeout(timeout)});
      }))
      .def("_publish_columns", publish_columns)
      .def("_flush", flush)
      .def(
          "resume_position",
          [](Handle& handle) { return handle.without_gil(std::mem_fn(&Producer::resume_position)); },
          "Where to go on: the engine holds every record below this position.")
      .def(
          "select_source", [](Handle& handle, std::uint64_t key) { handle.get().select_source(key); },
          py::arg("key"), "Later positions belong to this source, and not to the feed's name.")
      .def(
          "advance_to",
          [](Handle& handle, std::uint64_t position) {
            handle.without_gil([&](Producer& producer) { producer.advance_to(position); });
          },
          py::arg("position"), "Says that the source has no more records below this position.")
      .def("close", &Handle::close, "The engine still applies all that was published.")
      .def_property_readonly("closed", &Handle::is_closed)
      .def_property_readonly(
          "published", [](Handle& handle) { return handle.figures().published; }, "How many records so far.")
      .def_property_readonly(
          "new_epochs", [](Handle& handle) { return handle.figures().new_epochs; },
          "How often it has gone over to an engine that may lack some of its records.");
  add_method<to_trade, true>(type, "publish",
                             "publish($self, time_ns, asset, price=None, amount=None, user_id=None, "
                             "trade_id=None, position=None)\n--\n\n"
                             "Publishes a trade. It waits while the ring is full.");
  add_method<to_trade, false>(type, "try_publish",
                              "As publish(), but if the ring is full it writes nothing and returns False.");
  add_method<to_bar, true>(
      type, "publish_bar",
      "publish_bar($self, time_ns, asset, length_ns, open, high, low, close, volume=0, position=None)\n--\n\n"
      "Publishes a bar, whose time is its start. It waits while the ring is full.");
  module.def("is_running", is_running);
}

}  // namespace tapeline::python
