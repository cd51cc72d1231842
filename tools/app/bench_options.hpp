// The command line of `bench`. Like options.hpp, it is compiled as a part of main.cpp.
#pragma once

#include "perf/harness/bench.hpp"
#include "tools/app/options.hpp"

namespace tapeline::app {

inline constexpr double least_bench_rate = 1e3;
inline constexpr double most_bench_rate = 1e8;

// What the help says differently for the two commands.
struct BenchDefaults {
  std::string seconds;
  std::string rate;
  std::uint32_t subscribers;  // also the least
};

inline void add_bench_load(CLI::App& command, perf::BenchArguments& arguments,
                           const BenchDefaults& defaults) {
  perf::LoadShape& load = arguments.rig.load;
  command.option_defaults()->group("Load");
  add_number(command, "--rate", arguments.rate, least_bench_rate, most_bench_rate,
             fmt::format("Trades per second, of all producers together (default: {})", defaults.rate));
  add_number<std::uint32_t>(command, "--burst", arguments.burst, 1, 100'000,
                            "Trades are due this many at a time, at the same mean rate (default: 1)");
  add_number<std::uint32_t>(command, "--producers", arguments.rig.producers, 1, perf::Crew::max_producers,
                            "Processes that share the assets among them (default: 1)");
  add_number(command, "--subscribers", arguments.subscribers, defaults.subscribers,
             perf::Crew::max_subscribers,
             fmt::format("Processes that must each get every alert (default: {})", defaults.subscribers));
  add_number<std::uint32_t>(command, "--assets", load.assets, 1, max_assets,
                            "How many assets (default: 200)");
  add_number<std::uint64_t>(
      command, "--history", arguments.rig.history, 0, 10'000'000'000,
      "Trades to load first, over 30 days (default: 30e6; the standard load has 450e6)");
  add_number<std::uint32_t>(command, "--user-id-bytes", load.user_id_bytes, 0, max_user_id_bytes,
                            "The length of each user id (default: up to 6)");
  command.add_flag("--trade-ids", load.trade_ids, "Give each trade an id, for the engine to check");
  add_number(command, "--late", load.late, 0.0, 1.0,
             "Date this share of trades up to five minutes back (default: 0)")
      ->type_name("FRACTION");
}

inline void add_bench_engine(CLI::App& command, perf::EngineOptions& engine) {
  command.option_defaults()->group("Engine");
  CLI::Option* shards = add_number<std::uint32_t>(command, "--shards", engine.shards, 1, ipc::max_shards,
                                                  "How many, on the last allowed cores (default: 1)");
  add_cores(command, engine.cores)->excludes(shards);
  add_idle(command, engine.idle, "adaptive");
  CLI::Option* data =
      add_data(command, engine.scratch_parent,
               "Store in a new folder in this one, which is removed afterwards (default: /var/tmp)");
  command.add_flag("--ephemeral", engine.ephemeral, "Keep nothing on disk")->excludes(data);
  add_views(command, engine.views);
}

inline void add_bench_options(CLI::App& command, perf::BenchArguments& arguments,
                              const BenchDefaults& defaults) {
  add_number(command, "--seconds", arguments.seconds, 0.1, 600.0,
             fmt::format("How long to measure (default: {})", defaults.seconds));
  add_format(command, arguments.format);
  add_bench_load(command, arguments, defaults);
  add_bench_engine(command, arguments.rig.engine);
}

inline void add_latency_options(CLI::App& command, perf::BenchArguments& arguments) {
  const auto set_rates = [&arguments](const std::string& text) {
    std::vector<double>& rates = arguments.sweep.emplace();
    if (text.empty()) return;
    for (const std::string& rate : CLI::detail::split(text, ','))
      rates.push_back(parse_number(rate, least_bench_rate, most_bench_rate));
  };
  CLI::Option* sweep =
      add_parsed(command, "--sweep", "[LIST]",
                 "A row for each of these rates (default: rising until it falls behind)", set_rates)
          ->expected(0, 1)
          ->excludes("--rate");
  command
      .add_flag("--after-silence", arguments.after_silence, "Time lone trades that find the engine napping")
      ->excludes("--sweep", "--rate", "--burst", "--late");
  add_path(command, "--svg", "FILE", arguments.svg_path, "Plot the percentiles");
  add_path(command, "--hgrm", "FILE", arguments.hgrm_path,
           "Write the subscriber's percentiles for HdrHistogram's plotters, in microseconds")
      ->excludes(sweep);
}

inline void add_bench(CLI::App& app, Action& action) {
  CLI::App& bench =
      *app.add_subcommand("bench", "Measure latency or throughput on this host")->require_subcommand(1);
  auto [latency, timing] = add_command<perf::BenchArguments>(
      bench, action, "latency", "From publish to a subscriber, beside the floor", perf::bench_latency);
  add_bench_options(latency, timing, {"8; 1 at each rate of a sweep; 12 after silence", "1e6", 1});
  add_latency_options(latency, timing);
  latency.footer(
      "Examples:\n  tapeline bench latency --burst 100 --svg latency.svg\n  tapeline bench latency --sweep "
      "--ephemeral");

  auto [throughput, load] = add_command<perf::BenchArguments>(
      bench, action, "throughput", "Trades per second through an engine", perf::bench_throughput);
  add_bench_options(throughput, load, {"10", "as many as the engine takes", 0});
  throughput.footer("Example:\n  tapeline bench throughput --producers 4 --subscribers 2 --shards 2");
}

}  // namespace tapeline::app
