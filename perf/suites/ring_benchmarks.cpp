// The rings alone, between two threads on two cores.
#include <memory>
#include <thread>

#include <benchmark/benchmark.h>

#include "engine/runtime/cores.hpp"
#include "ipc/input_messages.hpp"
#include "ipc/result_messages.hpp"

namespace tapeline::perf {
namespace {

const Trade trade{.time_ns = 1, .price = 97'250.5, .amount = 12.5, .user_id = "u42"};

// Calls `here` for each iteration, while another core calls `there` over and over.
template <class Here, class There>
void on_two_cores(benchmark::State& state, Here here, There there) {
  const auto cores = runtime::allowed_cores();
  if (cores.size() < 2) return state.SkipWithError("this takes two cores");
  const std::jthread other([&, there](const std::stop_token& stop) mutable {
    runtime::run_only_on({&cores.back(), 1});
    while (!stop.stop_requested()) there();
  });
  runtime::run_only_on({&cores.front(), 1});
  for ([[maybe_unused]] auto iteration : state) here();
  runtime::run_only_on(cores);
  state.SetItemsProcessed(state.iterations());
}

// Up to a batch, as a shard does.
template <class Visit>
void read_trades(ipc::InputReader& reader, Visit visit) {
  if (!reader.has_news()) return;
  reader.read_short(256, [&](ipc::InputHeader header, const char* body) {
    PackedTrade received;
    if (ipc::read_trade(header, body, received)) visit(received);
    return true;
  });
  reader.release();
}

Alert sample_alert() {
  return {.view = Name("outliers"), .asset = AssetName("BTC-USDT"), .user_id = UserId("u42")};
}

void input_ring_stream(benchmark::State& state) {
  const auto ring = std::make_unique<ipc::InputRing>();
  ipc::InputWriter writer(*ring);
  on_two_cores(
      state,
      [&] {
        while (!ipc::try_write(writer, trade, 0)) {
        }
      },
      [reader = ipc::InputReader(*ring)]() mutable {
        read_trades(reader, [](PackedTrade& received) { benchmark::DoNotOptimize(received.amount); });
      });
}

// The writer's side, with a reader that keeps up as best it can.
void broadcast_ring_stream(benchmark::State& state) {
  const auto ring = std::make_unique<ipc::BroadcastRing>();
  ipc::BroadcastWriter writer(*ring);
  ipc::BroadcastMessage message;
  ipc::encode(sample_alert(), message);
  on_two_cores(
      state, [&] { writer.write(message); },
      [reader = ipc::BroadcastReader(*ring), received = message]() mutable { reader.read(received); });
}

// A trade there and an alert back, with no view in between.
void round_trip_through_both_rings(benchmark::State& state) {
  const auto input = std::make_unique<ipc::InputRing>();
  const auto output = std::make_unique<ipc::BroadcastRing>();
  ipc::InputWriter producer(*input);
  ipc::BroadcastReader subscriber(*output);
  ipc::BroadcastMessage message;
  ipc::encode(sample_alert(), message);
  on_two_cores(
      state,
      [&] {
        ipc::try_write(producer, trade, 0);
        while (!subscriber.read(message)) {
        }
      },
      [reader = ipc::InputReader(*input), writer = ipc::BroadcastWriter(*output), message]() mutable {
        read_trades(reader, [&](const PackedTrade&) { writer.write(message); });
      });
}

BENCHMARK(input_ring_stream)->UseRealTime();
BENCHMARK(broadcast_ring_stream)->UseRealTime();
BENCHMARK(round_trip_through_both_rings)->UseRealTime();

}  // namespace
}  // namespace tapeline::perf
