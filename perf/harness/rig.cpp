#include "perf/harness/rig.hpp"

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <random>
#include <thread>

#include <fmt/core.h>

#include "ipc/clock.hpp"
#include "ipc/engine_link.hpp"
#include "tools/cli/stop_signals.hpp"

namespace tapeline::perf {
namespace {

constexpr std::int64_t history_ns = 30 * day_ns;

feeders::GeneratorOptions history_options(const RigOptions& options, std::uint64_t trades_to_come) {
  const auto to_come_ns = static_cast<std::int64_t>(trades_to_come) * feeders::standard_spacing_ns;
  // Whenever this runs, the same midnights are among the trades to come.
  const std::int64_t end_ns = floor_to_multiple(wall_clock_ns() - to_come_ns, day_ns) - hour_ns;
  return {.count = options.history,
          .start_ns = end_ns - (options.history != 0 ? history_ns : 0),
          .spacing_ns = history_ns / static_cast<std::int64_t>(std::max<std::uint64_t>(options.history, 1)),
          .assets = options.assets};
}

}  // namespace

Rig::Rig(const RigOptions& options, std::uint64_t trades_to_come)
    : engine_name_(fmt::format("scratch-{:08x}", std::random_device()())),
      scratch_{options.ephemeral
                   ? ""
                   : std::filesystem::path(options.scratch_parent) / ("tapeline-" + engine_name_)},
      producer_(join_engine()),
      averages_({.engine = engine_name_}),
      candles_({.engine = engine_name_, .forming = true}),
      generator_(history_options(options, trades_to_come)),
      binder_(generator_, producer_),
      trades_to_come_(trades_to_come) {
  cli::catch_stop_signals();
  runtime::run_only_on(runtime::cores_other_than({&cores_.back(), 1}));
}

Rig::Scratch::~Scratch() {
  std::error_code ignored;
  if (!path.empty()) std::filesystem::remove_all(path, ignored);
}

void Rig::start_engine() {
  engine_.emplace(std::vector<std::string>{
      "serve", "--name", engine_name_, "--quiet", "--cores", std::to_string(engine_core()),
      scratch_.path.empty() ? "--ephemeral" : "--data=" + scratch_.path.string()});
  while (!ipc::EngineLink::open(engine_name_)) {
    if (engine_->poll()) throw Error("the engine did not start");
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

double Rig::restart_engine() {
  kill(engine_->id(), SIGKILL);
  while (!engine_->poll()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  runtime::run_only_on(cores_);
  const auto start = std::chrono::steady_clock::now();
  start_engine();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Producer Rig::join_engine() {
  start_engine();
  return Producer({.engine = engine_name_, .feed = "generator", .timeout = std::chrono::seconds(1)});
}

void Rig::publish_history() {
  for (auto trades = next_trades(); !trades.empty(); trades = next_trades()) producer_.publish(trades);
  check_all_applied();
  generator_.extend(trades_to_come_, feeders::standard_spacing_ns);
}

std::span<const Trade> Rig::next_trades() {
  if (cli::stop_requested()) throw Error("interrupted");
  return binder_.bind(generator_.next().trades);
}

void Rig::check_all_applied() {
  const std::uint64_t applied = producer_.flush().applied();
  if (applied != producer_.published()) {
    throw Error(fmt::format("the engine applied {} of {} trades", applied, producer_.published()));
  }
}

}  // namespace tapeline::perf
