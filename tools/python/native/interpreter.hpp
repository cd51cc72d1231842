// Getting along with the interpreter: its lock, its signals and its strings.
#pragma once

#include <Python.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <stdexcept>
#include <string_view>

namespace tapeline::python {

// The interpreter's error indicator is set, and says the rest.
struct PendingError {};

// Becomes a TypeError. Unlike the error indicator, it can pass between threads.
class WrongType : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Passes on a result of the C API, unless it is null.
template <class Object>
Object* or_throw(Object* result) {
  if (result == nullptr) throw PendingError();
  return result;
}

// Sets the error indicator: to the package's own exception, for one of tapeline's. It rethrows what
// pybind11 knows better.
void set_python_error(const std::exception_ptr& error);

// Unlike pybind11's, these two are safe in a daemon thread while the interpreter exits.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_;
};

// Lets Ctrl-C end long work, with or without the GIL.
class SignalCheck {
 public:
  // Now and then runs Python's signal handlers. Throws PendingError if one raises.
  void operator()();

 private:
  using Clock = std::chrono::steady_clock;
  // Taking the GIL from a busy thread takes 5 ms.
  static constexpr std::chrono::milliseconds period{50};

  std::atomic<Clock::time_point> due_ = Clock::now() + period;
};

// Of a str, as UTF-8, or of bytes; valid for as long as the object. `what` names it in an error.
std::string_view text_of(PyObject* text, const char* what);

// A new reference. Bytes that are not UTF-8 become lone surrogates, as in a file's name.
PyObject* new_str(std::string_view text);

}  // namespace tapeline::python
