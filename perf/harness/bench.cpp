#include "perf/harness/bench.hpp"

#include <chrono>
#include <fstream>
#include <thread>

#include "ipc/status.hpp"
#include "tools/cli/commands.hpp"
#include "tools/output/console.hpp"

namespace tapeline::perf {

using output::RowWriter;

void describe(const Percentiles& percentiles, RowWriter& row) {
  row.field("p50", percentiles.p50);
  row.field("p99", percentiles.p99);
  row.field("p999", percentiles.p999);
  row.field("max", percentiles.max);
  row.field("samples", percentiles.samples);
}

namespace {

struct Way {
  std::string_view name;
  Percentiles percentiles;
};

void describe(const Way& way, RowWriter& row) {
  row.field("ns", way.name);
  describe(way.percentiles, row);
}

void describe_rig(const RigOptions& rig, RowWriter& row) {
  row.field("assets", rig.assets);
  row.field("history", rig.history);
  row.field("ephemeral", rig.ephemeral);
}

struct LatencyReport {
  const BenchArguments& arguments;
  Latency latency;
};

void describe(const LatencyReport& report, RowWriter& row) {
  describe_rig(report.arguments.rig, row);
  row.field("rate", report.arguments.latency.rate);
  row.field("trades", report.latency.trades);
  row.group("floor", report.latency.floor);
  row.group("to_detection", report.latency.to_detection);
  row.group("to_subscriber", report.latency.to_subscriber);
  row.field("p50_over_floor", report.latency.p50_over_floor_ns);
}

double to_milliseconds(double seconds) { return std::round(seconds * 1e3) / 1e3; }

struct ThroughputReport {
  RigOptions rig;
  std::uint64_t trades = 0;
  std::uint64_t alerts = 0;
  double seconds = 0;
  std::uint64_t engine_peak_bytes = 0;
  std::uint64_t stored_bytes = 0;
  // After a kill: straight after the flood, and once the engine has had time for a snapshot.
  std::optional<double> restart_in_flood_seconds;
  std::optional<double> restart_seconds;
};

void describe(const ThroughputReport& report, RowWriter& row) {
  describe_rig(report.rig, row);
  row.field("trades", report.trades);
  row.field("alerts", report.alerts);
  row.field("seconds", to_milliseconds(report.seconds));
  row.field("engine_peak_bytes", report.engine_peak_bytes);
  row.field("stored_bytes", report.stored_bytes);
  row.field("restart_in_flood_seconds", report.restart_in_flood_seconds);
  row.field("restart_seconds", report.restart_seconds);
  row.field("trades_per_second",
            static_cast<std::uint64_t>(static_cast<double>(report.trades) / report.seconds));
}

template <class Report>
void write_report(output::Format format, const Report& report) {
  RowWriter writer(format, report);
  writer.write(report);
  writer.finish();
}

std::uint64_t peak_resident_bytes(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  std::uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes << 10;
}

void load_history(Rig& rig, const RigOptions& options) {
  output::note(fmt::format("loading 30 days of history: {} of {}", output::counted(options.history, "trade"),
                           output::counted(options.assets, "asset")));
  rig.publish_history();
}

void write_latency_table(const Latency& latency) {
  RowWriter table(output::Format::table, Way{});
  table.write(Way{"floor (a bare cache-line round trip)", latency.floor});
  table.write(Way{"publish to detection", latency.to_detection});
  table.write(Way{"publish to subscriber", latency.to_subscriber});
  table.finish();
}

}  // namespace

int bench_latency(const BenchArguments& arguments) {
  Rig rig(arguments.rig, arguments.latency.most_trades());
  load_history(rig, arguments.rig);
  output::note(fmt::format("measuring for {} s at {} trades a second", arguments.latency.seconds,
                           output::with_commas(static_cast<std::uint64_t>(arguments.latency.rate))));
  const Latency latency = measure_latency(rig, arguments.latency);
  if (arguments.format == output::Format::table) {
    write_latency_table(latency);
    output::write_results(fmt::format("\nRound by round, the subscriber's p50 is the floor's {:+} ns.\n",
                                      latency.p50_over_floor_ns));
  } else {
    write_report(arguments.format, LatencyReport{arguments, latency});
  }
  return cli::exit_done;
}

int bench_throughput(const BenchArguments& arguments) {
  constexpr double beyond_any_rate = 3e8;
  Rig rig(arguments.rig, static_cast<std::uint64_t>(arguments.throughput_seconds * beyond_any_rate));
  load_history(rig, arguments.rig);
  output::note(fmt::format("measuring for {} s", arguments.throughput_seconds));
  const auto alerts_so_far = [&] { return ipc::fetch_status(rig.engine_name()).shards.at(0).alerts; };
  const std::uint64_t earlier_alerts = alerts_so_far();

  const auto start = std::chrono::steady_clock::now();
  const auto seconds_so_far = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  while (seconds_so_far() < arguments.throughput_seconds) rig.producer().publish(rig.next_trades());
  rig.check_all_applied();
  const double seconds = seconds_so_far();

  ThroughputReport report{arguments.rig,
                          rig.producer().published() - arguments.rig.history,
                          alerts_so_far() - earlier_alerts,
                          seconds,
                          peak_resident_bytes(rig.engine().id()),
                          ipc::fetch_status(rig.engine_name()).shards.at(0).stored_bytes};
  if (!arguments.rig.ephemeral) {
    report.restart_in_flood_seconds = to_milliseconds(rig.restart_engine());
    std::this_thread::sleep_for(std::chrono::seconds(1));
    report.restart_seconds = to_milliseconds(rig.restart_engine());
    rig.check_all_applied();
  }
  write_report(arguments.format, report);
  return cli::exit_done;
}

}  // namespace tapeline::perf
