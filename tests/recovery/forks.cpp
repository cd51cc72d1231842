#include "tests/recovery/forks.hpp"

#include <sys/prctl.h>

#include <csignal>
#include <iostream>

#include <spdlog/spdlog.h>

#include "engine/runtime/engine.hpp"

namespace tapeline::testing {
namespace {

using std::chrono::microseconds;

constexpr int killed = 128 + SIGKILL;

// Kills the last one, if it still runs.
void restart(std::optional<Process>& process, std::string_view who, const std::function<int()>& body) {
  if (process && process->poll().value_or(killed) != killed && process->poll() != 0)
    throw Error(std::string(who) + " has failed");
  process.reset();
  process.emplace([&] {
    try {
      return body();
    } catch (const std::exception& error) {
      std::cerr << who << ": " << error.what() << '\n';
      return 1;
    }
  });
}

bool is_keeper_thread() {
  std::array<char, 16> name{};
  prctl(PR_GET_NAME, name.data());
  return std::string_view(name.data()) == "tapeline-keep";
}

}  // namespace

void EngineFork::start(Trap trap) {
  watch_->is_ready = false;
  for (auto& steps : watch_->reached) {
    for (auto& count : steps) count = 0;
  }
  restart(process_, "the engine", [&] { return serve(trap); });
}

int EngineFork::serve(Trap trap) {
  static std::atomic<Phase> main_phase = Phase::start;
  static const std::function<void(store::Step)> watcher = [&](store::Step step) {
    const Phase phase = is_keeper_thread() ? Phase::housekeeping : main_phase.load();
    const std::int64_t count = ++watch_->reached.at(static_cast<int>(phase)).at(static_cast<int>(step));
    if (phase == trap.phase && step == trap.step && count == trap.occurrence) raise(SIGKILL);
    // So that records come between the parts of a snapshot.
    if (phase == Phase::housekeeping && step == store::Step::assets_frozen)
      std::this_thread::sleep_for(microseconds(1'000));
  };
  store::step_watcher = [](store::Step step) { watcher(step); };

  sigset_t stop_signal;
  sigemptyset(&stop_signal);
  sigaddset(&stop_signal, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signal, nullptr);
  spdlog::set_level(spdlog::level::err);

  runtime::EngineOptions options{.name = site_->name().str(),
                                 .config = runtime::load_config(site_->settings_path(), {}),
                                 .cores = std::vector(site_->shards(), runtime::allowed_cores().back()),
                                 .idle = Idle::sleep,
                                 .data = site_->data()};
  options.config.sync_interval_ns = 20 * millisecond_ns;
  // A stop takes no snapshot if the last one is up to date.
  if (trap.phase != Phase::stop) options.config.rows_per_snapshot = 300;
  runtime::Engine engine(options);
  main_phase = Phase::traffic;
  watch_->is_ready = true;
  int number = 0;
  sigwait(&stop_signal, &number);
  main_phase = Phase::stop;
  return engine.stop() ? 0 : 1;
}

void EngineFork::kill() {
  if (process_->end_with(SIGKILL) != killed) throw Error("the engine has failed");
}

bool EngineFork::stop() { return process_->end_with(SIGTERM) == 0 || !was_killed(); }

bool EngineFork::was_killed() {
  if (process_->poll().value_or(killed) != killed) throw Error("the engine has failed");
  return process_->poll().has_value();
}

std::int64_t EngineFork::reached(Phase phase, store::Step step) const {
  return watch_->reached.at(static_cast<int>(phase)).at(static_cast<int>(step));
}

FeederFork::FeederFork(const Site& site, const Records& input, std::string feed, Positions positions)
    : site_(&site), input_(&input), feed_(std::move(feed)), positions_(positions) {
  kill_and_restart();
}

void FeederFork::kill_and_restart() {
  restart(process_, "the feeder", [this] { return feed(); });
}

int FeederFork::feed() {
  constexpr std::size_t records_per_burst = 40;
  Producer producer = site_->producer(feed_);
  std::size_t next = positions_ == Positions::indexes ? producer.resume_position() : 0;
  for (; producer.new_epochs() == 0; std::this_thread::sleep_for(microseconds(500))) {
    if (const std::size_t end = std::min(next + records_per_burst, state_->allowed.load()); next < end) {
      publish_part(producer, *input_, next, end, positions_);
      state_->published = next = end;
    } else if (state_->flushed != next) {
      state_->counts = producer.flush();
      state_->flushed = next;
    }
  }
  throw Error("the epoch has changed");
}

bool FeederFork::has_flushed() {
  if (process_->poll()) throw Error("the feeder has failed");
  return state_->flushed == state_->allowed;
}

template <class Result>
Cursor SubscriberFork::Output<Result>::cursor(std::size_t shards) const {
  if (size == 0) return {};
  const Line& last = lines.at(size - 1);
  return {last.epoch, {last.seq.begin(), last.seq.begin() + shards}};
}

template <class Result>
void SubscriberFork::Output<Result>::take_waiting(Subscriber<Result>& subscriber) {
  while (const auto result = subscriber.wait({})) {
    const Cursor after = subscriber.cursor();
    lines.at(size) = {*result, after.epoch, {after.seq.front(), after.seq.back()}};
    ++size;
  }
  if (subscriber.missed() != 0) throw Error("results were missed");
  if (subscriber.new_epochs() != 0) throw Error("the epoch has changed");
}

template <class Result>
std::vector<Result> SubscriberFork::Output<Result>::results() const {
  std::vector<Result> all;
  for (const Line& line : std::span(lines).first(size)) all.push_back(line.result);
  return all;
}

SubscriberFork::SubscriberFork(const Site& site) : site_(&site) { kill_and_restart(); }

void SubscriberFork::kill_and_restart() {
  restart(process_, "the subscriber", [this] { return follow(); });
}

int SubscriberFork::follow() {
  auto alerts = site_->subscriber<Alert>(alerts_->cursor(site_->shards()));
  auto candles = site_->subscriber<Candle>(candles_->cursor(site_->shards()));
  for (;; std::this_thread::sleep_for(microseconds(200))) {
    alerts_->take_waiting(alerts);
    candles_->take_waiting(candles);
  }
}

bool SubscriberFork::has_all() {
  if (process_->poll()) throw Error("the subscriber has failed");
  ipc::EngineStatus status;
  try {
    status = ipc::fetch_status(site_->name().str());
  } catch (const Error&) {
    return false;  // the engine is down
  }
  std::size_t alerts = 0;
  std::size_t candles = 0;
  for (const ipc::ShardStatus& shard : status.shards) {
    alerts += shard.alerts;
    candles += shard.candles;
  }
  return !status.shards.empty() && alerts_->size >= alerts && candles_->size >= candles;
}

Heard SubscriberFork::heard() const { return {alerts_->results(), candles_->results()}; }

}  // namespace tapeline::testing
