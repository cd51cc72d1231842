#include <absl/container/inlined_vector.h>

#include <tapeline/subscriber.hpp>

#include "tools/output/result_fields.hpp"
#include "tools/python/native/bindings.hpp"
#include "tools/python/native/client_handle.hpp"

namespace tapeline::python {
namespace {

// Fills one of the named tuples of tapeline/_results.py.
class TupleWriter {
 public:
  void field(std::string_view /*name*/, const auto& value) { items_.push_back(to_object(value)); }
  static void dispensable(std::initializer_list<std::string_view> /*names*/) {}

  py::object finish(const py::type& type) {
    auto* const tuple_type = reinterpret_cast<PyTypeObject*>(type.ptr());
    PyObject* const tuple = or_throw(tuple_type->tp_alloc(tuple_type, std::ssize(items_)));
    for (std::size_t index = 0; index < items_.size(); ++index)
      PyTuple_SET_ITEM(tuple, index, items_[index].release().ptr());
    return py::reinterpret_steal<py::object>(tuple);
  }

 private:
  static py::object to_object(std::string_view text) {
    return py::reinterpret_steal<py::object>(new_str(text));
  }
  static py::object to_object(output::Time time) { return py::int_(time.ns); }
  static py::object to_object(output::Rounded number) { return py::float_(number.value); }
  static py::object to_object(double number) { return py::float_(number); }
  static py::object to_object(std::unsigned_integral auto whole) { return py::cast(whole); }
  template <class Value>
  static py::object to_object(const std::optional<Value>& value) {
    return value ? to_object(*value) : py::none();
  }

  absl::InlinedVector<py::object, 16> items_;
};

struct SubscriberFigures {
  Cursor cursor;
  std::uint64_t missed = 0;
  std::uint64_t new_epochs = 0;

  SubscriberFigures() = default;
  template <class Result>
  explicit SubscriberFigures(const Subscriber<Result>& subscriber)
      : cursor(subscriber.cursor()), missed(subscriber.missed()), new_epochs(subscriber.new_epochs()) {}
};

template <class Result>
class Handle : public ClientHandle<Subscriber<Result>, SubscriberFigures> {
 public:
  Handle(py::type tuple_type, SubscriberOptions options)
      : Handle::ClientHandle("Subscriber", std::move(options)), tuple_type_(std::move(tuple_type)) {}

  std::string cursor() { return (held_ ? cursor_before_held_ : this->figures().cursor).to_string(); }

  py::object wait(std::optional<double> seconds) {
    if (PyErr_CheckSignals() != 0) throw PendingError();
    const auto timeout = to_timeout(seconds).value_or(std::chrono::nanoseconds::max());
    Subscriber<Result>& subscriber = this->get();
    if (!held_) held_ = subscriber.poll();
    if (!held_ && timeout.count() != 0) {
      cursor_before_held_ = subscriber.cursor();
      held_ = this->without_gil([&](Subscriber<Result>& waiting) { return waiting.wait(timeout); });
      // Left to the interpreter, a Ctrl-C during the wait would drop the result on its way to the caller.
      if (PyErr_CheckSignals() != 0) throw PendingError();
    }
    const std::optional<Result> result = std::exchange(held_, std::nullopt);
    if (!result) return py::none();
    TupleWriter writer;
    output::put_fields(output::live_row(*result), writer);
    return writer.finish(tuple_type_);
  }

 private:
  py::type tuple_type_;
  std::optional<Result> held_;  // taken, but not yet given
  Cursor cursor_before_held_;
};

template <class Result>
void bind_subscriber_of(py::module_& module, const char* name) {
  using Self = Handle<Result>;
  py::class_<Self>(module, name)
      .def(py::init([](py::type tuple_type, std::string engine, const std::optional<std::string>& cursor,
                       bool forming, int idle, std::optional<double> timeout) {
        const auto from = cursor ? std::optional(Cursor::parse(*cursor)) : std::nullopt;
        return std::make_unique<Self>(std::move(tuple_type),
                                      SubscriberOptions{std::move(engine), from, forming,
                                                        static_cast<Idle>(idle), to_timeout(timeout)});
      }))
      .def("wait", &Self::wait)
      .def("close", [](Self& self) { self.close(); })
      .def("check_open", [](Self& self) { self.get(); })
      .def("closed", [](Self& self) { return self.is_closed(); })
      .def("cursor", &Self::cursor)
      .def("engine_state", [](Self& self) { return name_of(self.get().engine_state()); })
      .def("missed", [](Self& self) { return self.figures().missed; })
      .def("new_epochs", [](Self& self) { return self.figures().new_epochs; });
}

}  // namespace

void bind_subscriber(py::module_& module) {
  bind_subscriber_of<Alert>(module, "AlertSubscriber");
  bind_subscriber_of<Candle>(module, "CandleSubscriber");
  bind_subscriber_of<Average>(module, "AverageSubscriber");
}

}  // namespace tapeline::python
