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

 private:
  Actions() {
    pthread_atfork([] { all().mutex.lock(); }, [] { all().mutex.unlock(); }, run_in_child);
  }

  static void run_in_child() {
    for (const auto& action : all().list) action();
    all().mutex.unlock();
  }
};

// Or one thread could fork while another makes it, and the child would wait for it for ever.
[[maybe_unused]] const Actions& made_at_load = Actions::all();

}  // namespace

InForkedChild::InForkedChild(std::function<void()> action) {
  Actions& actions = Actions::all();
  const std::scoped_lock lock(actions.mutex);
  action_ = actions.list.insert(actions.list.end(), std::move(action));
}

InForkedChild::~InForkedChild() {
  const std::scoped_lock lock(Actions::all().mutex);
  Actions::all().list.erase(action_);
}

}  // namespace tapeline::ipc
