// A Producer or Subscriber that Python may close at any time, even while another thread waits in it.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include <absl/cleanup/cleanup.h>

#include <tapeline/error.hpp>
#include <tapeline/options.hpp>

#include "ipc/sole_use.hpp"
#include "tools/python/native/interpreter.hpp"

namespace tapeline::python {

inline std::optional<std::chrono::nanoseconds> to_timeout(std::optional<double> seconds) {
  if (seconds && !(*seconds >= 0)) throw UsageError("a timeout is 0 seconds or more, or None");
  constexpr double for_ever_seconds = 1e9;
  if (!seconds || *seconds > for_ever_seconds) return std::nullopt;
  return std::chrono::duration_cast<std::chrono::nanoseconds>(std::chrono::duration<double>(*seconds));
}

// Call its methods with the GIL. `Figures` is made from a client, and holds what can be asked of it at any
// time.
template <class Client, class Figures>
class ClientHandle {
 public:
  template <class Options>
  ClientHandle(const char* name, Options options) : name_(name) {
    options.while_waiting = [this] { take_turn(); };
    const WithoutGil released;
    client_ = std::make_unique<Client>(std::move(options));
  }
  ClientHandle(const ClientHandle&) = delete;
  ClientHandle& operator=(const ClientHandle&) = delete;

  // For a call that does not wait.
  Client& get() const {
    check_open();
    if (is_busy_) ipc::throw_in_use(name_);
    return *client_;
  }

  // Returns call(client). No other call comes between those that it makes.
  template <class Call>
  auto without_gil(Call call) {
    Client& client = get();
    figures_ = Figures(client);
    is_busy_ = true;
    const absl::Cleanup finish = [this] {
      is_busy_ = false;
      if (is_closed_) finish_closing();
    };
    const WithoutGil released;
    return call(client);
  }

  // During a call, those from before it. Once this is closed, the last.
  const Figures& figures() {
    if (client_ && !is_busy_) figures_ = Figures(*client_);
    return figures_;
  }

  // Throws on Ctrl-C, and once this is closed.
  void take_turn() {
    check_signals_();
    check_open();
  }

  void close() {
    is_closed_ = true;
    if (!is_busy_) finish_closing();
  }
  bool is_closed() const { return is_closed_; }

 private:
  void finish_closing() {
    const absl::Cleanup end_client = [this] { client_.reset(); };
    try {
      figures();
    } catch (const UsageError&) {
      return;  // a forked child may close the parent's client, but not ask it anything
    }
  }

  void check_open() const {
    if (is_closed_) throw UsageError(std::string("this ") + name_ + " is closed");
  }

  const char* name_;
  std::atomic<bool> is_closed_ = false;
  SignalCheck check_signals_;
  bool is_busy_ = false;
  Figures figures_;
  std::unique_ptr<Client> client_;
};

}  // namespace tapeline::python
