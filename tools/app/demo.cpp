#include "tools/app/demo.hpp"

#include <fcntl.h>

#include <chrono>
#include <cstdlib>

#include <fmt/color.h>

#include <tapeline/subscriber.hpp>

#include "perf/harness/latency.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/stop_signals.hpp"
#include "tools/output/console.hpp"

namespace tapeline::app {
namespace {

using Clock = std::chrono::steady_clock;
using output::with_commas;

const perf::RigOptions market{.engine = {.ephemeral = true}, .history = 15'000'000};
constexpr perf::LatencyOptions probe{.seconds = 1};
constexpr std::uint64_t live_rate = 5'000;
constexpr std::uint64_t live_trades = 3 * live_rate;

constexpr fmt::text_style plain;
constexpr fmt::text_style bold = fmt::emphasis::bold;
constexpr fmt::text_style faint = fmt::emphasis::faint;
constexpr fmt::text_style green = fmt::fg(fmt::terminal_color::green);
constexpr fmt::text_style yellow = fmt::fg(fmt::terminal_color::yellow);

std::string styled(fmt::text_style style, std::string_view text) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment
  static const bool colour = output::results_go_to_terminal() && std::getenv("NO_COLOR") == nullptr;
  return fmt::format(colour ? style : plain, "{}", text);
}

void say(std::string_view line = {}) {
  output::write_results(line.empty() ? "\n" : fmt::format("  {}\n", line));
}

void say_step(std::string_view name, std::string_view detail) {
  say(fmt::format("{} {:<11} {}", styled(green, "✓"), name, detail));
}

std::string duration_text(std::uint64_t ns) {
  if (ns < 1'000) return fmt::format("{} ns", ns);
  return ns < 1'000'000 ? fmt::format("{:.1f} µs", static_cast<double>(ns) / 1e3)
                        : fmt::format("{:.1f} ms", static_cast<double>(ns) / 1e6);
}

void say_alert(const Alert& alert) {
  fmt::memory_buffer time;
  output::append(time, output::Time{alert.time_ns / millisecond_ns * millisecond_ns + 1});
  say(fmt::format("{}  {:<7} {:<7} {} {:>10.2f} {:>13}", styled(faint, fmt::to_string(time).substr(11, 12)),
                  alert.asset.view(), alert.user_id.view(),
                  styled(yellow, fmt::format("{:>10.2f}", alert.amount)), alert.threshold,
                  duration_text(alert.detected_at_ns - alert.published_at_ns)));
}

void load_history(perf::Rig& rig) {
  const auto start = Clock::now();
  rig.publish_history();
  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  say_step("history", fmt::format("30 days of {} assets: {} trades in {:.1f} s", market.load.assets,
                                  with_commas(market.history), seconds));
}

void show_live_alerts(const std::string& engine) {
  Subscriber<Alert> alerts({.engine = engine, .idle = Idle::sleep});
  cli::ChildProcess feed([&] {
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);  // its progress bar would cross the table
    return cli::execute_self({"feed", "--name", engine, "--synthetic", "--seed", "2", "--rate",
                              std::to_string(live_rate), "--count", std::to_string(live_trades)});
  });
  say_step("feed",
           fmt::format("process {}, {} generated trades a second", feed.id(), with_commas(live_rate)));
  say_step("subscriber", fmt::format("process {}, which prints this", getpid()));
  say();
  say(styled(bold, "Trades at or above their asset's 30-day p99"));
  say(styled(faint, fmt::format("{:<12}  {:<7} {:<7} {:>10} {:>10} {:>13}", "time (UTC)", "asset", "user",
                                "amount", "p99", "detected in")));

  std::uint64_t received = 0;
  std::uint64_t shown = 0;
  for (auto next_shown = Clock::now();;) {
    if (cli::stop_requested()) throw Error("interrupted");
    const bool feed_has_ended = feed.poll().has_value();
    const auto alert = alerts.wait(std::chrono::milliseconds(20));
    if (!alert && feed_has_ended) break;
    if (!alert) continue;
    ++received;
    if (Clock::now() < next_shown) continue;
    next_shown = Clock::now() + std::chrono::milliseconds(300);
    say_alert(*alert);
    ++shown;
  }
  if (feed.poll() != cli::exit_done) throw Error("the feed failed");
  say(styled(faint,
             fmt::format("and {} more alerts, from {} trades", received - shown, with_commas(live_trades))));
}

void say_latency(const perf::Latency& latency) {
  say(styled(bold, fmt::format("{:<44} {:>9} {:>9}",
                               fmt::format("Latency at {} trades a second",
                                           with_commas(static_cast<std::uint64_t>(probe.pace.rate))),
                               "p50", "p99")));
  const auto say_way = [](std::string_view name, const perf::Distribution& way, fmt::text_style style) {
    say(styled(style, fmt::format("{:<44} {:>9} {:>9}", name, duration_text(way.at(0.5)),
                                  duration_text(way.at(0.99)))));
  };
  say_way("publish to detection", latency.to_detection, plain);
  say_way("publish to subscriber", latency.to_subscriber, green);
  say_way("this host's floor: a cache line and back", latency.floor, faint);
  if (latency.floor.at(0.5) > 5'000)
    say("A floor this high means that other work shares these cores. Try again when it is quiet.");
}

}  // namespace

int demo() {
  say();
  say(styled(bold, "tapeline") + ": large-trade alerts through shared memory");
  say();
  {
    perf::Rig rig(market, probe.most_trades());
    say_step("engine", fmt::format("process {}, pinned to core {}", rig.engine().process().id(),
                                   rig.engine().cores().front()));
    load_history(rig);
    const perf::Latency latency = rig.has_two_cores() ? perf::measure_latency(rig, probe) : perf::Latency{};
    show_live_alerts(rig.engine().name());
    say();
    if (rig.has_two_cores()) {
      say_latency(latency);
    } else {
      say("Timing the way to a subscriber takes two cores, and only one is allowed here.");
    }
  }
  say();
  say("Next, with your own trades: " + styled(bold, "tapeline run trades.csv") + ", or " +
      styled(bold, "tapeline --help"));
  say();
  return cli::exit_done;
}

}  // namespace tapeline::app
