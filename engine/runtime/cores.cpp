#include "engine/runtime/cores.hpp"

#include <sched.h>

#include <algorithm>

#include <fmt/format.h>

#include "ipc/system.hpp"
#include "ipc/worker_thread.hpp"

namespace tapeline::runtime {

std::vector<Core> allowed_cores() {
  const cpu_set_t set = allowed_cpus();
  if (CPU_COUNT(&set) == 0) throw_system_error("cannot read the allowed cores");
  std::vector<Core> cores;
  for (Core core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set)) cores.push_back(core);
  }
  return cores;
}

void check_allowed(std::span<const Core> cores) {
  const auto allowed = allowed_cores();
  for (const Core core : cores) {
    if (!std::ranges::binary_search(allowed, core)) {
      throw UsageError(
          fmt::format("core {0} is not allowed: this process may use {1}. For an isolated core, start it "
                      "under taskset -c {1},{0}",
                      core, fmt::join(allowed, ",")));
    }
  }
}

std::vector<Core> cores_other_than(std::span<const Core> taken) {
  auto others = allowed_cores();
  std::erase_if(others, [&](Core core) { return std::ranges::find(taken, core) != taken.end(); });
  return others.empty() ? allowed_cores() : others;
}

void run_only_on(std::span<const Core> cores) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const Core core : cores) CPU_SET(core, &set);
  if (sched_setaffinity(0, sizeof set, &set) != 0) {
    throw_system_error(fmt::format("cannot move to core {}", fmt::join(cores, ",")));
  }
}

}  // namespace tapeline::runtime
