#include "tools/python/native/bindings.hpp"

PYBIND11_MODULE(_native, module) {
  using namespace tapeline::python;
  py::register_local_exception_translator(
      [](std::exception_ptr error) {  // NOLINT(performance-*): as pybind11 has it
        set_python_error(error);
      });
  module.attr("__version__") = TAPELINE_VERSION;
  bind_columns(module);
  bind_producer(module);
  bind_subscriber(module);
  bind_jobs(module);
}
