// A Producer or Subscriber that Python may close at any time, even while another thread waits in it.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include <tapeline/error.hpp>
#include <tapeline/options.hpp>

#include "tools/python/native/interpreter.hpp"

namespace tapeline::python {

inline std::optional<std::chrono::nanoseconds> to_timeout(std::optional<double> seconds) {
  if (seconds && !(*seconds >= 0)) throw UsageError("a timeout is 0 seconds or more, or None");
  constexpr double for_ever_seconds = 1e9;
  if (!seconds || *seconds > for_ever_seconds) return std::nullopt;
  return std::chrono::duration_cast<std::chrono::nanoseconds>(std::chrono::duration<double>(*seconds));
}

// Call its methods with the GIL.
template <class Client>
class ClientHandle {
 public:
  template <class Options>
  ClientHandle(const char* name, Options options) : name_(name) {
    options.while_waiting = [this] { take_turn(); };
    const WithoutGil released;
    client_ = std::make_shared<Client>(std::move(options));
  }
  ClientHandle(const ClientHandle&) = delete;
  ClientHandle& operator=(const ClientHandle&) = delete;

  // For a call that does not wait.
  Client& get() const {
    check_open();
    return *client_;
  }

  // Returns call(client).
  template <class Call>
  auto without_gil(Call call) {
    check_open();
    const std::shared_ptr<Client> kept = client_;
    const WithoutGil released;
    return call(*kept);
  }

  // Throws on Ctrl-C, and once this is closed.
  void take_turn() {
    check_signals_();
    check_open();
  }

  void close() {
    is_closed_ = true;
    client_.reset();
  }
  bool is_closed() const { return is_closed_; }

 private:
  void check_open() const {
    if (is_closed_) throw UsageError(std::string("this ") + name_ + " is closed");
  }

  const char* name_;
  std::atomic<bool> is_closed_ = false;
  SignalCheck check_signals_;
  std::shared_ptr<Client> client_;
};

}  // namespace tapeline::python
