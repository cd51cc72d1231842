#pragma once

#include <functional>
#include <list>

namespace tapeline::ipc {

// While this exists, each child that the process forks runs the action first. It must be safe in a signal
// handler.
class InForkedChild {
 public:
  explicit InForkedChild(std::function<void()> action);
  InForkedChild(const InForkedChild&) = delete;
  InForkedChild& operator=(const InForkedChild&) = delete;
  ~InForkedChild();

 private:
  std::list<std::function<void()>>::iterator action_;
};

}  // namespace tapeline::ipc
