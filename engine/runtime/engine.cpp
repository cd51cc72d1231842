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
    stop();
    throw;
  }
}

void Engine::start(const EngineOptions& options) {
  segment_.hold();
  ipc::EngineHeader& header = ipc::EngineLayout::header(segment_.data());
  header.shard_count = static_cast<std::uint32_t>(cores_.size());
  header.run = wall_clock_ns() / microsecond_ns;
  header.ns_per_tick = measure_ns_per_tick();
  header.max_future_ns = options.config.max_future_ns;
  header.views = options.config.summary();
  if (options.data) {
    storage_.emplace(Storage::Options{*options.data, options.name, header.run, header.shard_count},
                     options.config, TickClock(header.ns_per_tick));
  }
  LogSegment::remove_orphans(options.name, [](const std::string& warning) { spdlog::warn("{}", warning); });
  header.has_storage = storage_.has_value();
  header.epoch = storage_ ? storage_->epochs().back().id : header.run;

  start_shards(options, header);
  start_feeds(options, header);
  listener_.emplace(options.name, options.access);
  control_thread_ = std::jthread([this](const std::stop_token& stop) { serve_clients(stop); });
  header.signature.sign();
}

void Engine::start_shards(const EngineOptions& options, const ipc::EngineHeader& header) {
  for (ipc::ShardOutput& output : ipc::EngineLayout::parts(segment_.data(), cores_.size())) {
    const auto index = static_cast<std::uint32_t>(shards_.size());
    ShardStart start;
    if (storage_) {
      start = storage_->take_start(index);
    } else {
      start.views = std::make_unique<views::Views>(options.config.views);
    }
    output.alerts.seq_before = start.progress.seqs.alerts;
    output.candles.seq_before = start.progress.seqs.candles;
    shards_.emplace_back(std::move(start), options.config, output, header.ns_per_tick, cores_[index],
                         options.idle);
    if (storage_) storage_->shards()[index].start(shards_.back(), cores_other_than(cores_));
  }
}

void Engine::start_feeds(const EngineOptions& options, const ipc::EngineHeader& header) {
  const std::vector<store::Epoch> none;
  std::vector<LeftFeed> left = take_left_feeds(options.name, storage_ ? storage_->epochs() : none);
  std::vector<store::Ledger> ledgers;
  if (storage_) {
    for (const ShardStorage& shard : storage_->shards()) ledgers.push_back(shard.store().progress().ledger);
  }
  feeds_.emplace(Feeds::Options{options.name, options.access, header.run, storage_ ? header.epoch : 0},
                 shards_, ledgers, std::move(left));
}

bool Engine::stop() {
  ipc::EngineHeader& header = ipc::EngineLayout::header(segment_.data());
  if (std::exchange(has_stopped_, true)) return !header.has_storage || header.has_stored_all;
  // Followers are about to lose their connections, but must still get what the last records bring.
  for (ShardThread& thread : shards_) {
    thread.call([](Shard& shard) {
      shard.latest(ipc::Topic::averages).add_follower();
      shard.latest(ipc::Topic::forming_candles).add_follower();
    });
  }
  control_thread_ = {};
  listener_.reset();
  if (storage_) {
    for (ShardStorage& shard : storage_->shards()) shard.stop_all_but_writing();
  }
  for (ShardThread& shard : shards_) shard.stop();
  header.has_stored_all = storage_ && storage_->finish();
  // Release, paired with EngineLink::state: whoever sees this sees the last results and the last release.
  header.stopped.store(true, std::memory_order_release);
  feeds_.reset();
  segment_.remove();
  return !storage_ || header.has_stored_all;
}

void Engine::serve_clients(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds period(50);
  pthread_setname_np(pthread_self(), "tapeline-ctl");
  run_only_on(cores_other_than(cores_));

  const EngineParts parts{ipc::EngineLayout::header(segment_.data()).run, &*feeds_, &shards_,
                          storage_ ? &*storage_ : nullptr};
  std::list<Client> clients;
  TroubleLog trouble(feeds_->status());
  for (auto next_review = std::chrono::steady_clock::now(); !stop.stop_requested();) {
    try {
      if (auto connection = listener_->accept(period.count())) {
        Client& client = clients.emplace_back(std::move(*connection));
        client.answer = std::async(std::launch::async, [&parts, &client] {
          answer_request(client.connection, parts);
          client.connection.hang_up();
        });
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
