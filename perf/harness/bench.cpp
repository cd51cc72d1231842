#include "perf/harness/bench.hpp"

#include <fcntl.h>

#include <csignal>
#include <filesystem>

#include "ipc/system.hpp"
#include "perf/harness/hgrm.hpp"
#include "perf/harness/interruption.hpp"
#include "perf/harness/plots.hpp"
#include "perf/harness/reports.hpp"
#include "tools/output/console.hpp"

namespace tapeline::perf {
namespace {

constexpr double sweep_seconds = 1;  // at each rate
constexpr double after_silence_seconds = 12;

std::string per_second(double rate) {
  return output::with_commas(static_cast<std::uint64_t>(rate)) + " trades a second";
}

// Leaves the file as it was.
void check_writable(std::string_view option, const std::string& path) {
  if (path.empty()) return;
  const bool is_new = static_cast<bool>(Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666)));
  if (is_new) {
    unlink(path.c_str());
  } else if (!Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_NONBLOCK, 0666))) {
    throw UsageError(
        fmt::format("{}: cannot write {}: {}", option, path, std::generic_category().message(errno)));
  }
}

void write_file(const std::string& path, std::string_view text) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666));
  if (!file || !write_all(file.get(), std::as_bytes(std::span(text))))
    throw_system_error("cannot write " + path);
}

Pace pace_at(double rate, const BenchArguments& arguments) {
  const Pace pace{rate, arguments.burst};
  if (pace.burst != 1 && pace.burst > rate / 10) {
    throw UsageError(fmt::format("--burst {} needs a --rate of at least {}, for ten bursts a second",
                                 pace.burst, 10 * pace.burst));
  }
  return pace;
}

void check_latency_arguments(const BenchArguments& arguments) {
  const jobs::ViewArguments& views = arguments.rig.engine.views;
  if (runtime::load_config(views.config_path, views.shortcuts).views.outliers.empty())
    throw UsageError("--config has no outlier view, and it is alerts that are timed");
  check_writable("--svg", arguments.svg_path);
  check_writable("--hgrm", arguments.hgrm_path);
  if (!arguments.svg_path.empty() && !arguments.hgrm_path.empty() &&
      std::filesystem::absolute(arguments.svg_path).lexically_normal() ==
          std::filesystem::absolute(arguments.hgrm_path).lexically_normal()) {
    throw UsageError("--svg and --hgrm name the same file");
  }
}

// Sets up a rig with its history, and returns what measure(rig) does.
template <class Measure>
int on_rig(RigOptions options, std::uint32_t other_subscribers, std::uint64_t most_trades, Measure measure) {
  if (options.producers > options.load.assets) {
    throw UsageError(fmt::format("--producers {} needs as many --assets, since each asset has one producer",
                                 options.producers));
  }
  options.other_subscribers = other_subscribers;
  std::signal(SIGPIPE, SIG_IGN);  // a closed output is then an error, and the rig is cleaned up
  Rig rig(options, most_trades);
  if (rig.shares_cores()) {
    output::note(fmt::format("cores are shared among {} and {}, so the figures include waits for a core",
                             output::counted(rig.engine().cores().size(), "shard"),
                             output::counted(options.producers + other_subscribers, "client")));
  }
  output::note(fmt::format("loading 30 days of history: {} of {}", output::counted(options.history, "trade"),
                           output::counted(options.load.assets, "asset")));
  try {
    rig.publish_history();
    return measure(rig);
  } catch (const Error&) {
    // The likeliest causes of whatever a client has met.
    check_not_interrupted();
    rig.engine().check_alive();
    throw;
  }
}

int status_after(std::uint64_t missed_alerts) {
  if (missed_alerts == 0) return cli::exit_done;
  output::note(fmt::format("a subscriber fell behind and missed {}; lower --rate, or keep storage on",
                           output::counted(missed_alerts, "alert")));
  return cli::exit_failed;
}

std::uint32_t latency_subscribers(const BenchArguments& arguments) {
  return arguments.subscribers.value_or(1);
}

// The probe is one of the subscribers.
template <class Measure>
int on_probed_rig(const BenchArguments& arguments, std::uint64_t most_trades, Measure measure) {
  if (runtime::allowed_cores().size() < 2)
    throw Error("measuring latency takes two cores, and this process may use only one");
  return on_rig(arguments.rig, latency_subscribers(arguments) - 1, most_trades, measure);
}

int report_latency(const BenchArguments& arguments, const Setting& setting, const Latency& latency,
                   const std::string& load) {
  write_latency(arguments.format, setting, latency);
  if (!arguments.svg_path.empty()) {
    write_file(arguments.svg_path, plot_percentiles(latency.floor, latency.to_detection,
                                                    latency.to_subscriber, load + ", " + setting.caption()));
  }
  if (!arguments.hgrm_path.empty()) write_file(arguments.hgrm_path, to_hgrm(latency.to_subscriber));
  return status_after(latency.missed_alerts);
}

void note_limit(const Latency& latency, Pace pace) {
  if (latency.limit) output::note(fmt::format("at {}, {}", per_second(pace.rate), explain(*latency.limit)));
}

int bench_one_rate(const BenchArguments& arguments) {
  LatencyOptions options;
  options.seconds = arguments.seconds.value_or(options.seconds);
  options.pace = pace_at(arguments.rate.value_or(options.pace.rate), arguments);
  const std::uint32_t subscribers = latency_subscribers(arguments);
  return on_probed_rig(arguments, options.most_trades(), [&](Rig& rig) {
    output::note(fmt::format("measuring for {} s at {}", options.seconds, per_second(options.pace.rate)));
    const Latency latency = measure_latency(rig, options);
    note_limit(latency, options.pace);
    return report_latency(arguments, {rig, options.pace, subscribers}, latency,
                          per_second(options.pace.rate));
  });
}

int bench_after_silence(const BenchArguments& arguments) {
  const double seconds = arguments.seconds.value_or(after_silence_seconds);
  const std::uint32_t subscribers = latency_subscribers(arguments);
  return on_probed_rig(arguments, 0, [&](Rig& rig) {
    output::note(fmt::format("measuring for {} s, with over a second of silence before each trade", seconds));
    return report_latency(arguments, {rig, {}, subscribers}, measure_after_silence(rig, seconds),
                          "the first trade after a silence");
  });
}

std::vector<LatencyOptions> sweep_steps(const BenchArguments& arguments, std::vector<double> rates) {
  if (rates.empty()) {
    rates = {1e5, 2e5, 5e5, 1e6, 2e6, 5e6, 1e7, 2e7, 5e7, 1e8};
    std::erase_if(rates, [&](double rate) { return arguments.burst > rate / 10; });
  }
  if (std::ranges::adjacent_find(rates, std::greater_equal()) != rates.end())
    throw UsageError("--sweep: each rate must be above the one before");
  std::vector<LatencyOptions> steps;
  steps.reserve(rates.size());
  for (const double rate : rates)
    steps.push_back({arguments.seconds.value_or(sweep_seconds), pace_at(rate, arguments)});
  return steps;
}

int bench_sweep(const BenchArguments& arguments, const std::vector<double>& rates) {
  const std::vector<LatencyOptions> steps = sweep_steps(arguments, rates);
  std::uint64_t most_trades = 0;
  for (const LatencyOptions& step : steps) most_trades += step.most_trades();
  const std::uint32_t subscribers = latency_subscribers(arguments);
  return on_probed_rig(arguments, most_trades, [&](Rig& rig) {
    SweepWriter writer(arguments.format);
    std::vector<SweepPoint> points;
    for (const LatencyOptions& step : steps) {
      output::note(fmt::format("measuring for {} s at {}", step.seconds, per_second(step.pace.rate)));
      const Latency latency = measure_latency(rig, step);
      note_limit(latency, step.pace);
      writer.write({rig, step.pace, subscribers}, latency);
      points.push_back({step.pace.rate, latency.floor.percentiles(), latency.to_subscriber.percentiles()});
      if (latency.limit && rates.empty()) break;
    }
    writer.finish();
    if (!arguments.svg_path.empty())
      write_file(arguments.svg_path,
                 plot_sweep(points, Setting(rig, steps.front().pace, subscribers).caption()));
    return cli::exit_done;
  });
}

}  // namespace

int bench_latency(const BenchArguments& arguments) {
  check_latency_arguments(arguments);
  if (arguments.sweep) return bench_sweep(arguments, *arguments.sweep);
  return arguments.after_silence ? bench_after_silence(arguments) : bench_one_rate(arguments);
}

int bench_throughput(const BenchArguments& arguments) {
  ThroughputOptions options{.pace = pace_at(arguments.rate.value_or(0), arguments)};
  options.seconds = arguments.seconds.value_or(options.seconds);
  const std::uint32_t subscribers = arguments.subscribers.value_or(0);
  return on_rig(arguments.rig, subscribers, options.most_trades(), [&](Rig& rig) {
    output::note(fmt::format("measuring for {} s", options.seconds));
    const Throughput throughput = measure_throughput(rig, options);
    write_throughput(arguments.format, {rig, options.pace, subscribers}, throughput);
    return status_after(throughput.missed_alerts);
  });
}

}  // namespace tapeline::perf
