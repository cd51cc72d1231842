// The C API beside the C++ client, against an engine on another core.
//
// The two take turns at bursts that fit a ring, and the engine catches up between them, outside the timing.
// The counters give the median burst's time for one record or poll; the benchmark's own time means nothing.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include <benchmark/benchmark.h>
#include <spdlog/spdlog.h>

#include <tapeline/tapeline.h>
#include <tapeline/tapeline.hpp>

#include "engine/runtime/engine.hpp"

namespace tapeline::perf {
namespace {

constexpr std::size_t burst = 4096;
static_assert(burst < ipc::InputRing::capacity);
constexpr std::int64_t time_ns = 1'700'000'000'000'000'000;
// Texts of these sizes are copied in two overlapping parts, which is the slower case.
constexpr const char* asset_name = "DOGE-USDT";
constexpr std::string_view user_id = "user-1234567";

void check(bool is_as_expected) {
  if (!is_as_expected) throw Error("a client's call had an unexpected result");
}

// A producer and a subscriber in each language.
class Clients {
 public:
  Clients() {
    const tapeline_producer_options producer_options{.engine = name_.c_str(), .feed = "c-api"};
    const tapeline_subscriber_options subscriber_options{.engine = name_.c_str()};
    check(tapeline_open_producer(&producer_options, &c_producer, &error) == TAPELINE_OK &&
          tapeline_get_asset(c_producer, asset_name, &c_trade.asset, &error) == TAPELINE_OK &&
          tapeline_open_alerts(&subscriber_options, &c_alerts, &error) == TAPELINE_OK);
    runtime::run_only_on({&cores_.front(), 1});
  }
  Clients(const Clients&) = delete;
  Clients& operator=(const Clients&) = delete;
  ~Clients() {
    runtime::run_only_on(cores_);
    tapeline_close(c_alerts, nullptr);
    tapeline_close(c_producer, nullptr);
  }

  void flush() {
    check(producer.flush().rejected() == 0 && tapeline_flush(c_producer, nullptr, &error) == TAPELINE_OK);
  }

  // Leaves exactly one burst waiting for each subscriber.
  void refill_alerts() {
    while (alerts.poll()) continue;
    while (tapeline_poll_alert(c_alerts, &c_alert, &error) == TAPELINE_OK) continue;
    for (std::size_t index = 0; index < burst; ++index) {
      trade.amount = static_cast<double>(1 + index % 4);  // a fixed lot size would not alert
      producer.publish(trade);
    }
    flush();
  }

 private:
  std::vector<runtime::Core> cores_ = runtime::allowed_cores();
  std::string name_ = "client-benchmarks-" + std::to_string(getpid());
  runtime::Engine engine_{{name_, runtime::load_config("", {{"quantile", "0.000000001"}}), {cores_.back()}}};

 public:
  Producer producer{{.engine = name_, .feed = "binance"}};
  Subscriber<Alert> alerts{{.engine = name_}};
  Trade trade{time_ns, producer.asset(asset_name), 97'250.5, 12.5, user_id};

  tapeline_handle c_producer = 0;
  tapeline_handle c_alerts = 0;
  tapeline_trade c_trade{.time_ns = time_ns,
                         .price = 97'250.5,
                         .amount = 12.5,
                         .user_id = user_id.data(),
                         .user_id_size = user_id.size()};
  tapeline_alert c_alert{};
  tapeline_error error{};
};

template <class Call>
[[gnu::noinline]] double time_burst_ns(std::size_t calls, Call call) {
  std::size_t as_expected = 0;
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t index = 0; index < calls; ++index) as_expected += call() ? 1 : 0;
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  check(as_expected == calls);
  return elapsed.count() / burst;
}

double median(std::vector<double>& values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// A burst is so many calls, each of which returns whether it did what was expected.
template <class Prepare, class CppCall, class CCall>
void compare(benchmark::State& state, std::size_t calls, Prepare prepare, CppCall cpp_call, CCall c_call) {
  std::vector<double> cpp_ns;
  std::vector<double> c_ns;
  for ([[maybe_unused]] auto iteration : state) {
    prepare();
    cpp_ns.push_back(time_burst_ns(calls, cpp_call));
    prepare();
    c_ns.push_back(time_burst_ns(calls, c_call));
  }
  state.counters["cpp_ns"] = median(cpp_ns);
  state.counters["c_ns"] = median(c_ns);
}

void client_publish_trade(benchmark::State& state) {
  Clients with;
  compare(
      state, burst, [&] { with.flush(); },
      [&] {
        with.producer.publish(with.trade);
        return true;
      },
      [&] { return tapeline_publish_trade(with.c_producer, &with.c_trade, &with.error) == TAPELINE_OK; });
}

void client_publish_array(benchmark::State& state) {
  Clients with;
  const std::vector trades(burst, with.trade);
  const std::vector c_trades(burst, with.c_trade);
  compare(
      state, 1, [&] { with.flush(); },
      [&] {
        with.producer.publish(trades);
        return true;
      },
      [&] {
        return tapeline_publish_trades(with.c_producer, c_trades.data(), burst, &with.error) == TAPELINE_OK;
      });
}

void client_poll_nothing(benchmark::State& state) {
  Clients with;
  compare(
      state, burst, [] {}, [&] { return !with.alerts.poll(); },
      [&] { return tapeline_poll_alert(with.c_alerts, &with.c_alert, &with.error) == TAPELINE_NO_RESULT; });
}

void client_poll_alert(benchmark::State& state) {
  Clients with;
  compare(
      state, burst, [&] { with.refill_alerts(); }, [&] { return with.alerts.poll().has_value(); },
      [&] { return tapeline_poll_alert(with.c_alerts, &with.c_alert, &with.error) == TAPELINE_OK; });
}

void set_up(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(1000)->Setup([](const benchmark::State&) { spdlog::set_level(spdlog::level::off); });
}

BENCHMARK(client_publish_trade)->Apply(set_up);
BENCHMARK(client_publish_array)->Apply(set_up);
BENCHMARK(client_poll_nothing)->Apply(set_up);
BENCHMARK(client_poll_alert)->Apply(set_up);

}  // namespace
}  // namespace tapeline::perf
