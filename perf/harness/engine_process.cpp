#include "perf/harness/engine_process.hpp"

#include <array>
#include <chrono>
#include <csignal>
#include <fstream>
#include <random>
#include <thread>

#include <fmt/ranges.h>

#include "ipc/engine_link.hpp"
#include "ipc/status.hpp"
#include "perf/harness/interruption.hpp"
#include "perf/harness/placement.hpp"
#include "perf/harness/stopwatch.hpp"

namespace tapeline::perf {
namespace {

std::string shortcut_argument(std::string key, const std::string& text) {
  if (key == "weighted") return "--weighted";
  std::ranges::replace(key, '_', '-');
  return fmt::format("--{}={}", key == "intervals" ? "interval" : key, text);
}

std::uint64_t sum_over_shards(const std::string& engine, std::uint64_t ipc::ShardStatus::*counter) {
  const ipc::EngineStatus status = ipc::fetch_status(engine);
  if (status.shards.empty()) throw Error("the engine does not answer");
  std::uint64_t sum = 0;
  for (const ipc::ShardStatus& shard : status.shards) sum += shard.*counter;
  return sum;
}

}  // namespace

EngineProcess::EngineProcess(EngineOptions options)
    : options_(std::move(options)), scratch_{fmt::format("scratch-{:08x}", std::random_device()())} {
  if (options_.cores.empty()) options_.cores = cores_for_shards(options_.shards, allowed_cores_);
  if (cores().size() > ipc::max_shards)
    throw UsageError(fmt::format("--cores: an engine has at most {} shards", ipc::max_shards));
  runtime::check_allowed(cores());
  runtime::load_config(options_.views.config_path, options_.views.shortcuts);
  if (!options_.ephemeral)
    scratch_.data = std::filesystem::path(options_.scratch_parent) / ("tapeline-" + name());
  catch_interruptions();
  start();
}

EngineProcess::~EngineProcess() { pass_interruptions_to(0); }

// An engine that was killed has not removed its own shared memory.
EngineProcess::Scratch::~Scratch() {
  std::error_code ignored;
  if (!data.empty()) std::filesystem::remove_all(data, ignored);
  try {
    for (const std::string& segment : ipc::segments_named(ipc::engine_segment_name(engine)))
      std::filesystem::remove(ipc::shared_path(segment), ignored);
  } catch (const std::exception&) {
    return;  // with no /dev/shm to list, nothing is in it
  }
}

std::vector<std::string> EngineProcess::command() const {
  constexpr std::array idle_names{"adaptive", "spin", "sleep"};
  std::vector<std::string> words{
      "serve",
      "--quiet",
      "--name",
      name(),
      fmt::format("--cores={}", fmt::join(cores(), ",")),
      fmt::format("--idle={}", idle_names.at(static_cast<std::size_t>(options_.idle))),
      scratch_.data.empty() ? "--ephemeral" : "--data=" + scratch_.data.string()};
  if (!options_.views.config_path.empty()) words.push_back("--config=" + options_.views.config_path);
  for (const auto& [key, text] : options_.views.shortcuts) words.push_back(shortcut_argument(key, text));
  return words;
}

void EngineProcess::start() {
  process_.emplace([&] {
    runtime::run_only_on(allowed_cores_);  // this process may have left the shards' cores by now
    return cli::execute_self(command());
  });
  while (!ipc::EngineLink::open(name())) {
    if (process_->poll()) throw Error("the engine did not start");
    check_not_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  pass_interruptions_to(process_->id());
}

void EngineProcess::check_alive() {
  const auto status = process_->poll();
  if (!status) return;
  pass_interruptions_to(0);
  throw Error(fmt::format("the engine has ended with status {}", *status));
}

double EngineProcess::restart() {
  check_alive();
  pass_interruptions_to(0);
  kill(process_->id(), SIGKILL);
  while (!process_->poll()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  const Stopwatch stopwatch;
  start();
  return stopwatch.seconds();
}

std::uint64_t EngineProcess::alerts() const { return sum_over_shards(name(), &ipc::ShardStatus::alerts); }

std::uint64_t EngineProcess::stored_bytes() const {
  return sum_over_shards(name(), &ipc::ShardStatus::stored_bytes);
}

std::uint64_t EngineProcess::memory_bytes(std::string_view label) const {
  std::ifstream status(fmt::format("/proc/{}/status", process_->id()));
  std::uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == label) status >> kibibytes;
  }
  return kibibytes << 10;
}

}  // namespace tapeline::perf
