// Threads that share a short job with the one that starts them.
#pragma once

#include <pthread.h>
#include <sched.h>

#include <cstddef>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

namespace tapeline {

// None if the system does not say.
inline cpu_set_t allowed_cpus() {
  cpu_set_t cpus{};
  ::sched_getaffinity(0, sizeof cpus, &cpus);
  return cpus;
}

// Beside the caller's own.
inline std::size_t spare_cpu_count() {
  const cpu_set_t cpus = allowed_cpus();
  return CPU_COUNT(&cpus) > 1 ? CPU_COUNT(&cpus) - 1 : 0;
}

// Linux may leave a new thread on its parent's core for tens of ms while another is idle. So this moves it
// off once, and then lets it run anywhere.
template <class Work>
std::thread start_worker(const char* name, Work work) {
  const cpu_set_t allowed = allowed_cpus();
  cpu_set_t others = allowed;
  CPU_CLR(::sched_getcpu(), &others);
  std::thread worker(std::move(work));
  ::pthread_setname_np(worker.native_handle(), name);
  if (::pthread_setaffinity_np(worker.native_handle(), sizeof others, &others) == 0)
    ::pthread_setaffinity_np(worker.native_handle(), sizeof allowed, &allowed);
  return worker;
}

// Returns what the step threw, if anything.
template <class Step>
std::exception_ptr run_unlocked(std::unique_lock<std::mutex>& lock, Step step) {
  std::exception_ptr error;
  lock.unlock();
  try {
    step();
  } catch (...) {
    error = std::current_exception();
  }
  lock.lock();
  return error;
}

}  // namespace tapeline
