#include "tools/python/native/interpreter.hpp"

#include <unistd.h>

#include <string>

#include <tapeline/error.hpp>

namespace tapeline::python {
namespace {

// An exiting interpreter ends a thread that asks for the GIL, by unwinding it. Through C++ that would abort
// the process, so the thread waits here for the exit instead.
template <class Take>
auto take_gil(Take take) {
  try {
    return take();
  } catch (...) {
    while (true) pause();
  }
}

void raise(const char* type_name, const Error& error) {
  PyObject* const errors = PyImport_ImportModule("tapeline._errors");
  PyObject* const type = errors != nullptr ? PyObject_GetAttrString(errors, type_name) : nullptr;
  if (type != nullptr) PyErr_Format(type, "%s", error.what());
  Py_XDECREF(type);
  Py_XDECREF(errors);
}

}  // namespace

void set_python_error(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const PendingError&) {
    return;
  } catch (const WrongType& wrong) {
    PyErr_SetString(PyExc_TypeError, wrong.what());
  } catch (const UsageError& usage) {
    raise("UsageError", usage);
  } catch (const MustResume& must_resume) {
    raise("MustResume", must_resume);
  } catch (const Error& other) {
    raise("Error", other);
  }
}

WithoutGil::~WithoutGil() {
  take_gil([this] { PyEval_RestoreThread(state_); });
}

WithGil::WithGil() : state_(take_gil(PyGILState_Ensure)) {}

void SignalCheck::operator()() {
  if (Clock::now() < due_.load()) return;
  const WithGil gil;
  if (PyErr_CheckSignals() != 0) throw PendingError();
  due_ = Clock::now() + period;
}

std::string_view text_of(PyObject* text, const char* what) {
  if (PyUnicode_Check(text)) {
    Py_ssize_t size = 0;
    if (const char* const bytes = PyUnicode_AsUTF8AndSize(text, &size))
      return {bytes, static_cast<std::size_t>(size)};
    PyErr_Clear();
    throw UsageError(std::string(what) + " must be valid Unicode");
  }
  if (PyBytes_Check(text)) return {PyBytes_AS_STRING(text), static_cast<std::size_t>(PyBytes_GET_SIZE(text))};
  throw WrongType(std::string(what) + " must be a str, not " + Py_TYPE(text)->tp_name);
}

PyObject* new_str(std::string_view text) {
  return or_throw(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape"));
}

}  // namespace tapeline::python
