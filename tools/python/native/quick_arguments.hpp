// Arguments of a method that is called for every record. pybind11 takes about a microsecond over keywords.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "tools/python/native/interpreter.hpp"

namespace tapeline::python {

// As METH_FASTCALL | METH_KEYWORDS passes them.
struct QuickCall {
  PyObject* const* values;
  Py_ssize_t positional_count;
  PyObject* keywords;
};

struct Argument {
  const char* name;
  PyObject* value;  // null if it is None or not given

  template <class Value>
  std::optional<Value> optional() const {
    return value != nullptr ? std::optional(required<Value>()) : std::nullopt;
  }

  template <class Value>
  Value required() const {
    if (value == nullptr) refuse("%s is required");
    if constexpr (std::is_same_v<Value, std::string_view>) {
      return text_of(value, name);
    } else {
      const auto number = to_number<Value>();
      if (number != static_cast<Value>(-1) || PyErr_Occurred() == nullptr) [[likely]]
        return number;
      if (PyErr_ExceptionMatches(PyExc_OverflowError) != 0) refuse("%s is out of range", PyExc_OverflowError);
      refuse(std::is_integral_v<Value> ? "%s must be an int, not %s" : "%s must be a number, not %s");
    }
  }

 private:
  template <class Number>
  Number to_number() const {
    if constexpr (std::is_same_v<Number, double>) {
      return PyFloat_AsDouble(value);
    } else {
      PyObject* const whole = PyNumber_Index(value);
      if (whole == nullptr) return -1;
      const Number number =
          std::is_signed_v<Number> ? PyLong_AsLongLong(whole) : PyLong_AsUnsignedLongLong(whole);
      Py_DECREF(whole);
      return number;
    }
  }

  [[noreturn]] void refuse(const char* format, PyObject* type = PyExc_TypeError) const {
    PyErr_Format(type, format, name, value != nullptr ? Py_TYPE(value)->tp_name : "");
    throw PendingError();
  }
};

template <std::size_t Count>
class Parameters {
 public:
  template <class... Name>
  explicit Parameters(Name... names) : names_{names...}, interned_{PyUnicode_InternFromString(names)...} {}

  std::array<Argument, Count> match(QuickCall call) const {
    if (call.positional_count > static_cast<Py_ssize_t>(Count)) {
      PyErr_Format(PyExc_TypeError, "there are at most %zu arguments, not %zd", Count, call.positional_count);
      throw PendingError();
    }
    std::array<PyObject*, Count> values{};
    std::copy_n(call.values, call.positional_count, values.begin());
    for (Py_ssize_t index = 0; call.keywords != nullptr && index < PyTuple_GET_SIZE(call.keywords); ++index) {
      PyObject* const keyword = PyTuple_GET_ITEM(call.keywords, index);
      const std::size_t place = place_of(keyword);
      if (place == Count || values[place] != nullptr) {
        PyErr_Format(PyExc_TypeError, place == Count ? "there is no argument %R" : "%R is given twice",
                     keyword);
        throw PendingError();
      }
      values[place] = call.values[call.positional_count + index];
    }
    std::array<Argument, Count> arguments;
    for (std::size_t place = 0; place < Count; ++place)
      arguments[place] = {names_[place], values[place] != Py_None ? values[place] : nullptr};
    return arguments;
  }

 private:
  std::size_t place_of(PyObject* keyword) const {
    const auto found = std::ranges::find(interned_, keyword);
    if (found != interned_.end()) [[likely]]
      return found - interned_.begin();
    const auto is_equal = [&](PyObject* name) { return PyUnicode_Compare(name, keyword) == 0; };
    return std::ranges::find_if(interned_, is_equal) - interned_.begin();
  }

  std::array<const char*, Count> names_;
  std::array<PyObject*, Count> interned_;
};

template <class... Name>
Parameters(Name...) -> Parameters<sizeof...(Name)>;

}  // namespace tapeline::python
