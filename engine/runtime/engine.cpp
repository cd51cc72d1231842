#include "engine/runtime/engine.hpp"

#include <pthread.h>

#include <future>
#include <list>

#include <spdlog/spdlog.h>

#include "engine/runtime/requests.hpp"
#include "engine/runtime/trouble_log.hpp"

namespace tapeline::runtime {
namespace {

std::vector<Core> choose_cores(const std::vector<Core>& wanted) {
  if (wanted.size() > ipc::max_shards)
    throw UsageError(fmt::format("an engine has at most {} shards", ipc::max_shards));
  check_allowed(wanted);
  return wanted.empty() ? std::vector{allowed_cores().back()} : wanted;
}

ipc::Segment claim_name(const EngineOptions& options, std::size_t shard_count) {
  auto segment = ipc::Segment::create(ipc::engine_segment_name(options.name),
                                      ipc::EngineLayout::bytes(shard_count), options.access);
  if (!segment) {
    throw Error(fmt::format("an engine named '{}' is already running; stop it, or choose another --name",
                            options.name));
  }
  return std::move(*segment);
}

// A connection to the control socket, answered on a thread of its own.
struct Client {
  explicit Client(ipc::Connection accepted) : connection(std::move(accepted)) {}
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { connection.hang_up(); }

  bool is_done() const {
    return !answer.valid() || answer.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  ipc::Connection connection;
  std::future<void> answer;  // its destructor waits for the thread
};

}  // namespace

Engine::Engine(const EngineOptions& options)
    : cores_(choose_cores(options.cores)), segment_(claim_name(options, cores_.size())) {
  try {
    start(options);
  } catch (...) {
    shut_down();
    throw;
  }
}

Engine::~Engine() { shut_down(); }

void Engine::start(const EngineOptions& options) {
  segment_.hold();
  ipc::EngineHeader& header = ipc::EngineLayout::header(segment_.data());
  header.shard_count = static_cast<std::uint32_t>(cores_.size());
  header.epoch = wall_clock_ns() / microsecond_ns;
  header.ns_per_tick = measure_ns_per_tick();
  header.max_future_ns = options.config.max_future_ns;
  header.views = options.config.summary();

  for (ipc::ShardOutput& output : ipc::EngineLayout::parts(segment_.data(), cores_.size())) {
    shards_.emplace_back(options.config, output, header.ns_per_tick, cores_[shards_.size()], options.idle);
  }
  feeds_.emplace(options.name, options.access, shards_);
  listener_.emplace(options.name, options.access);
  control_thread_ = std::jthread([this](const std::stop_token& stop) { serve_clients(stop); });
  header.signature.sign();
}

void Engine::shut_down() {
  // Followers are about to lose their connections, but must still get what the last records bring.
  for (ShardThread& thread : shards_) {
    thread.call([](Shard& shard) {
      shard.latest(ipc::Topic::averages).add_follower();
      shard.latest(ipc::Topic::forming_candles).add_follower();
    });
  }
  control_thread_ = {};
  listener_.reset();
  for (ShardThread& shard : shards_) shard.stop();
  // Release, paired with EngineLink::state: whoever sees this sees the last results and the last release.
  ipc::EngineLayout::header(segment_.data()).stopped.store(true, std::memory_order_release);
  feeds_.reset();
  segment_.remove();
}

void Engine::serve_clients(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds period(50);
  pthread_setname_np(pthread_self(), "tapeline-ctl");
  run_only_on(cores_other_than(cores_));

  std::list<Client> clients;
  TroubleLog trouble;
  for (auto next_review = std::chrono::steady_clock::now(); !stop.stop_requested();) {
    try {
      if (auto connection = listener_->accept(period.count())) {
        Client& client = clients.emplace_back(std::move(*connection));
        client.answer = std::async(std::launch::async,
                                   [this, &client] { answer_request(client.connection, *feeds_, shards_); });
      }
      clients.remove_if([](const Client& client) { return client.is_done(); });
      if (const auto now = std::chrono::steady_clock::now(); now >= next_review) {
        next_review = now + period;
        feeds_->retire_departed();
        trouble.review(feeds_->status());
      }
    } catch (const std::exception& error) {
      spdlog::error("control socket: {}", error.what());
    }
  }
  trouble.review(feeds_->status());
}

}  // namespace tapeline::runtime
