// Text through Arrow's C stream interface, as Polars, PyArrow and pandas offer it without a copy.
// The structures' fields are fixed by https://arrow.apache.org/docs/format/CStreamInterface.html.
#pragma once

#include <cstdint>

#include "tools/python/native/text_column.hpp"

namespace tapeline::python {

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t child_count;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t buffer_count;
  std::int64_t child_count;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

// Takes all that the stream has. Returns null if that is not text.
TextColumnPointer arrow_texts(ArrowArrayStream& stream);

}  // namespace tapeline::python
