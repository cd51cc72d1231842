// NumPy's arrays of text. The memory must outlast the column.
#pragma once

#include <Python.h>

#include <span>
#include <string>

#include "tools/python/native/text_column.hpp"

namespace tapeline::python {

// Cells of one width, filled up with zeros: dtypes S and U.
TextColumnPointer fixed_texts(std::span<const char> cells, std::size_t width);
TextColumnPointer fixed_texts(std::span<const char32_t> cells, std::size_t width);

// Of str or bytes. None, NaN and `missing` are absent, and reading anything else raises a TypeError that
// names `field`.
TextColumnPointer object_texts(std::span<PyObject* const> objects, PyObject* missing, std::string field);

}  // namespace tapeline::python
