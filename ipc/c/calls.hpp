// What all calls from C share: their arguments are checked, and an exception becomes a status.
#pragma once

#include <exception>
#include <type_traits>

#include <tapeline/options.hpp>
#include <tapeline/tapeline.h>

namespace tapeline::c {

// Fills in the error, if there is one to fill in.
tapeline_status report(const std::exception& exception, tapeline_error* error);

// The body returns a status, or nothing for TAPELINE_OK.
template <class Body>
tapeline_status status_of(tapeline_error* error, Body body) {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return TAPELINE_OK;
    } else {
      return body();
    }
  } catch (const std::exception& exception) {  // not `...`, which would stop a cancelled thread's unwinding
    return report(exception, error);
  }
}

[[noreturn]] void throw_null(const char* argument);

template <class Value>
Value& required(Value* pointer, const char* argument) {
  if (pointer == nullptr) [[unlikely]]
    throw_null(argument);
  return *pointer;
}

EngineTimeout timeout_from(std::int64_t timeout_ns);
WhileWaiting while_waiting_from(tapeline_give_up give_up, void* context);

// With the options that producers and subscribers have in common.
template <class Options>
Options common_options(const auto& given) {
  Options options;
  if (given.engine != nullptr) options.engine = given.engine;
  options.timeout = timeout_from(given.timeout_ns);
  options.while_waiting = while_waiting_from(given.give_up, given.context);
  return options;
}

}  // namespace tapeline::c
