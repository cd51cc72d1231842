// One side of a round trip through iceoryx with no work done: `ping` publishes a number, and polls until
// `echo` has published it back. The caller starts RouDi, and pins each side to a core.
#include <array>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <fmt/core.h>
#include <iceoryx_hoofs/log/logmanager.hpp>
#include <iceoryx_posh/popo/untyped_publisher.hpp>
#include <iceoryx_posh/popo/untyped_subscriber.hpp>
#include <iceoryx_posh/runtime/posh_runtime.hpp>

#include "ipc/clock.hpp"
#include "perf/harness/percentiles.hpp"

namespace tapeline::perf {
namespace {

constexpr std::uint64_t warm_up_trips = 50'000;
constexpr std::uint64_t timed_trips = 500'000;

class Link {
 public:
  Link(const iox::capro::IdString_t& out, const iox::capro::IdString_t& in)
      : publisher_({"tapeline", "round_trip", out}), subscriber_({"tapeline", "round_trip", in}) {
    while (!publisher_.hasSubscribers() ||
           subscriber_.getSubscriptionState() != iox::SubscribeState::SUBSCRIBED)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  void send(std::uint64_t number) {
    const auto chunk = publisher_.loan(sizeof number);
    if (chunk.has_error()) throw std::runtime_error("iceoryx has no chunk to lend");
    *static_cast<std::uint64_t*>(chunk.value()) = number;
    publisher_.publish(chunk.value());
  }

  // Calls use(number) before the chunk is released, which keeps the release out of the round trip.
  template <class Use>
  void receive(Use use) {
    for (;;) {
      const auto chunk = subscriber_.take();
      if (chunk.has_error()) continue;
      use(*static_cast<const std::uint64_t*>(chunk.value()));
      subscriber_.release(chunk.value());
      return;
    }
  }

 private:
  iox::popo::UntypedPublisher publisher_;
  iox::popo::UntypedSubscriber subscriber_;
};

void echo() {
  iox::runtime::PoshRuntime::initRuntime("tapeline-echo");
  Link link("echo", "ping");
  for (std::uint64_t trip = 0; trip < warm_up_trips + timed_trips; ++trip)
    link.receive([&](std::uint64_t number) { link.send(number); });
  link.receive([](std::uint64_t) {});  // leaving before this could withdraw the last answer
}

void ping() {
  iox::runtime::PoshRuntime::initRuntime("tapeline-ping");
  Link link("ping", "echo");
  const double ns_per_tick = measure_ns_per_tick();
  std::vector<std::uint64_t> ticks(warm_up_trips + timed_trips);
  for (std::uint64_t trip = 0; trip < ticks.size(); ++trip) {
    const std::uint64_t start = ticks_now();
    link.send(trip);
    link.receive([&](std::uint64_t number) {
      ticks[trip] = ticks_now() - start;
      if (number != trip) throw std::runtime_error("the wrong number came back");
    });
  }
  link.send(0);
  const std::uint64_t p50_ticks = percentile(std::span(ticks).subspan(warm_up_trips), 0.5);
  fmt::print("{{\"p50\":{:.0f}}}\n", static_cast<double>(p50_ticks) * ns_per_tick);
}

}  // namespace
}  // namespace tapeline::perf

int main(int argc, char** argv) try {
  iox::log::LogManager::GetLogManager().SetDefaultLogLevel(iox::log::LogLevel::kError,
                                                           iox::log::LogLevelOutput::kHideLogLevel);
  const std::string_view side = argc == 2 ? argv[1] : "";
  if (side != "ping" && side != "echo") {
    std::fputs("usage: iceoryx_round_trip ping|echo\n", stderr);
    return 2;
  }
  side == "ping" ? tapeline::perf::ping() : tapeline::perf::echo();
} catch (const std::exception& error) {
  std::fprintf(stderr, "iceoryx_round_trip: %s\n", error.what());
  return 1;
}
