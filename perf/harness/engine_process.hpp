// `tapeline serve` under a name of its own. However it ends, its shared memory and data go with this object.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tools/cli/child_process.hpp"
#include "tools/cli/commands.hpp"

namespace tapeline::perf {

struct EngineOptions {
  std::uint32_t shards = 1;
  std::vector<runtime::Core> cores;  // in place of `shards`
  Idle idle = Idle::adaptive;
  jobs::ViewArguments views;
  bool ephemeral = false;
  std::string scratch_parent = "/var/tmp";  // which, unlike /tmp, is on a disk
};

class EngineProcess {
 public:
  // Returns once it is ready. Throws UsageError for cores or views that it would refuse.
  explicit EngineProcess(EngineOptions options);
  EngineProcess(const EngineProcess&) = delete;
  EngineProcess& operator=(const EngineProcess&) = delete;
  ~EngineProcess();

  const std::string& name() const { return scratch_.engine; }
  const std::vector<runtime::Core>& cores() const { return options_.cores; }
  cli::ChildProcess& process() { return *process_; }

  // Throws Error if it has ended.
  void check_alive();

  // Kills it and starts it again. Returns the seconds until it is ready.
  double restart();

  // Of all shards.
  std::uint64_t alerts() const;
  std::uint64_t stored_bytes() const;

  std::uint64_t resident_bytes() const { return memory_bytes("VmRSS:"); }
  std::uint64_t peak_resident_bytes() const { return memory_bytes("VmHWM:"); }

 private:
  struct Scratch {
    ~Scratch();
    std::string engine;
    std::filesystem::path data;  // empty for none
  };

  std::vector<std::string> command() const;
  void start();
  std::uint64_t memory_bytes(std::string_view label) const;

  std::vector<runtime::Core> allowed_cores_ = runtime::allowed_cores();
  EngineOptions options_;
  Scratch scratch_;
  std::optional<cli::ChildProcess> process_;
};

}  // namespace tapeline::perf
