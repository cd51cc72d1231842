#include "ipc/in_forked_child.hpp"

#include <pthread.h>

#include <mutex>

namespace tapeline::ipc {
namespace {

class Actions {
 public:
  // Never destroyed, because a client may be closed at any point of the program's exit.
  static Actions& all() {
    static auto* const actions = new Actions;
    return *actions;
  }

  std::mutex mutex;  // held across a fork, so that the child finds the list whole
  std::list<std::function<void()>> list;
};

void run_in_child() {
  for (const auto& action : Actions::all().list) action();
  Actions::all().mutex.unlock();
}

}  // namespace

InForkedChild::InForkedChild(std::function<void()> action) {
  static std::once_flag once;
  std::call_once(
      once, pthread_atfork, [] { Actions::all().mutex.lock(); }, [] { Actions::all().mutex.unlock(); },
      run_in_child);
  Actions& actions = Actions::all();
  const std::scoped_lock lock(actions.mutex);
  action_ = actions.list.insert(actions.list.end(), std::move(action));
}

InForkedChild::~InForkedChild() {
  const std::scoped_lock lock(Actions::all().mutex);
  Actions::all().list.erase(action_);
}

}  // namespace tapeline::ipc
