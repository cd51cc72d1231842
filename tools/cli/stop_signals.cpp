#include "tools/cli/stop_signals.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace tapeline::cli {
namespace {

std::atomic<bool> requested{false};

}  // namespace

void catch_stop_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
    action.sa_handler = [](int) { requested = true; };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(number, &action, nullptr);
  }
}

bool stop_requested() { return requested; }

}  // namespace tapeline::cli
