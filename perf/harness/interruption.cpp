#include "perf/harness/interruption.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace tapeline::perf {
namespace {

std::atomic<pid_t> engine_to_stop{0};
std::atomic<void (*)(int)> note_request{nullptr};

void note_and_pass_on(int number) {
  note_request.load()(number);
  if (const pid_t engine = engine_to_stop; engine != 0) kill(engine, SIGTERM);
}

}  // namespace

void catch_interruptions() {
  cli::catch_stop_signals();
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN || action.sa_handler == SIG_DFL) continue;
    note_request = action.sa_handler;
    action.sa_handler = note_and_pass_on;
    sigaction(number, &action, nullptr);
  }
}

void pass_interruptions_to(pid_t engine) { engine_to_stop = engine; }

}  // namespace tapeline::perf
