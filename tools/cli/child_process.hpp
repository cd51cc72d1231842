#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tapeline::cli {

// Becomes this same program with other arguments. It returns, with an exit status, only if it cannot.
int execute_self(std::vector<std::string> arguments);

// A process that ends with this object, or with the thread that started it. It has a process group of
// its own, so that Ctrl-C reaches only the parent, which then stops it in good order.
class ChildProcess {
 public:
  // Runs `body` in a fork, which then exits with what that returns.
  explicit ChildProcess(const std::function<int()>& body);
  // Runs execute_self().
  explicit ChildProcess(const std::vector<std::string>& arguments);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  pid_t id() const { return id_; }

  // pause() returns once the process has left its core.
  void pause();
  void resume() const;

  // Its exit status if it has ended; 128 plus the signal if it was killed.
  std::optional<int> poll();

 private:
  void wait(int options);

  pid_t id_;
  std::optional<int> exit_status_;
};

}  // namespace tapeline::cli
