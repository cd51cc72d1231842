#include "tools/cli/child_process.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>

#include "ipc/system.hpp"

namespace tapeline::cli {
int execute_self(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), std::filesystem::read_symlink("/proc/self/exe"));
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  execv(pointers[0], pointers.data());
  return 127;
}

ChildProcess::ChildProcess(const std::function<int()>& body) {
  const pid_t parent = getpid();
  // Held back until the child has dropped this process's handler, which would swallow it.
  sigset_t terminate;
  sigset_t former_mask;
  sigemptyset(&terminate);
  sigaddset(&terminate, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &terminate, &former_mask);
  id_ = fork();
  const int fork_error = errno;
  if (id_ == 0) {
    for (const int number : {SIGTERM, SIGHUP}) std::signal(number, SIG_DFL);
  }
  pthread_sigmask(SIG_SETMASK, &former_mask, nullptr);
  if (id_ < 0) throw_system_error("cannot start a process", fork_error);
  if (id_ > 0) return;
  try {
    setpgid(0, 0);
    std::signal(SIGTTOU, SIG_IGN);  // it may still write to the terminal
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    _exit(getppid() == parent ? body() : 1);
  } catch (...) {
    _exit(1);
  }
}

ChildProcess::ChildProcess(const std::vector<std::string>& arguments)
    : ChildProcess([&] { return execute_self(arguments); }) {}

ChildProcess::~ChildProcess() {
  if (exit_status_) return;
  kill(id_, SIGTERM);
  resume();
  wait(0);
}

void ChildProcess::pause() {
  if (exit_status_) return;
  kill(id_, SIGSTOP);
  wait(WUNTRACED);
}

void ChildProcess::resume() const {
  if (!exit_status_) kill(id_, SIGCONT);
}

std::optional<int> ChildProcess::poll() {
  if (!exit_status_) wait(WNOHANG);
  return exit_status_;
}

void ChildProcess::wait(int options) {
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(id_, &status, options)) != id_) return;
  if (WIFEXITED(status)) exit_status_ = WEXITSTATUS(status);
  if (WIFSIGNALED(status)) exit_status_ = 128 + WTERMSIG(status);
}

}  // namespace tapeline::cli
