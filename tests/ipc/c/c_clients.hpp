// Short ways to call the C API.
#pragma once

#include <stdexcept>
#include <string>

#include <tapeline/tapeline.h>

#include "tests/engine/runtime/test_engine.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {

// Makes the call, and gives its status's name, followed by its message if it has one.
template <class Function, class... Arguments>
std::string said(Function function, Arguments... arguments) {
  tapeline_error error{};
  const std::string name = tapeline_status_name(function(arguments..., &error));
  return error.message_size == 0 ? name : name + ": " + std::string(error.message, error.message_size);
}

inline auto misuse(const std::string& words) { return Catch::Matchers::Matches("misuse: .*" + words + ".*"); }

template <class Function, class... Arguments>
void must(Function function, Arguments... arguments) {
  if (const std::string text = said(function, arguments...); text != "ok") throw std::runtime_error(text);
}

// What the call gives through its last pointer.
template <class Value = std::uint64_t, class Function, class... Arguments>
Value got(Function function, Arguments... arguments) {
  Value value{};
  must(function, arguments..., &value);
  return value;
}

class Handle {
 public:
  template <class Options>
  Handle(tapeline_status (*open)(const Options*, tapeline_handle*, tapeline_error*), const TestEngine& engine,
         Options options = {}) {
    options.engine = engine.name().str().c_str();
    options.timeout_ns = std::chrono::nanoseconds(patience).count();
    value_ = got(open, &options);
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { tapeline_close(value_, nullptr); }

  tapeline_handle operator*() const { return value_; }

 private:
  tapeline_handle value_;
};

inline tapeline_trade plain_trade(tapeline_handle producer) {
  return {.time_ns = midnight_ns, .asset = got(tapeline_get_asset, producer, "X"), .price = 1, .amount = 1};
}

inline std::uint64_t applied_by(tapeline_handle producer) {
  return got<tapeline_counts>(tapeline_flush, producer).applied;
}

}  // namespace tapeline::testing
