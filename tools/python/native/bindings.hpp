// What the parts of the module tapeline._native share. tapeline/_native.pyi lists what they define.
#pragma once

#include <vector>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "tools/python/native/column_source.hpp"
#include "tools/python/native/interpreter.hpp"

namespace tapeline::python {

namespace py = pybind11;

void bind_columns(py::module_& module);
void bind_producer(py::module_& module);
void bind_subscriber(py::module_& module);
void bind_jobs(py::module_& module);

// Columns, with the Python objects that they point into.
struct HeldColumns {
  Columns columns;
  std::vector<py::buffer_info> buffers;
  std::vector<py::object> texts;
};

}  // namespace tapeline::python
