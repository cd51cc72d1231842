// The command line: which commands and options there are, and what --help says of them.
#include <CLI/CLI.hpp>

#include <tapeline/error.hpp>

#include "engine/runtime/setting_keys.hpp"
#include "tools/allocator/heap.hpp"
#include "tools/app/bench_options.hpp"
#include "tools/app/complaints.hpp"
#include "tools/app/demo.hpp"
#include "tools/app/forward_options.hpp"
#include "tools/app/help_formatter.hpp"
#include "tools/app/kafka_options.hpp"
#include "tools/app/options.hpp"
#include "tools/cli/commands.hpp"
#include "tools/output/console.hpp"

namespace tapeline::app {
namespace {

void add_engine(CLI::App& command, cli::EngineArguments& engine) {
  add_name(command, engine.name);
  add_engine_timeout(command, engine.timeout);
}

CLI::Option* add_result_kind(CLI::App& command, const std::string& name, jobs::ResultKind& kind,
                             const std::string& help) {
  return add_choice(command, name, kind, {"alerts", "candles", "averages"}, help);
}

CLI::Option* add_files(CLI::App& command, jobs::FileArguments& arguments) {
  feeders::FileOptions& files = arguments.options;
  CLI::Option* paths =
      command.add_option("files", files.paths, "CSV or JSON Lines, plain or compressed; - is standard input");
  command.option_defaults()->group("Reading files");
  command
      .add_option("--columns", files.columns,
                  "By position (time,price,_,amount), or by name or JSON path (time=data.T,...)")
      ->type_name("LIST");
  command.add_option("--asset", files.asset, "The asset, for a file with no such column")->type_name("NAME");
  command.add_option("--input-tz", files.input_tz, "The zone of times that name none (default: UTC)")
      ->type_name("ZONE")
      ->each([&](const std::string&) { arguments.names_zone = true; });
  command.add_option("--time-format", files.time_format, "As for strptime, such as '%d/%m/%Y %H:%M'")
      ->type_name("FORMAT");
  add_parsed(command, "--bar-length", "DURATION",
             "How long each bar is (default: from the gaps between rows)",
             [&](const std::string& text) { files.bar_length_ns = jobs::parse_bar_length_ns(text); });
  add_parsed(command, "--decimal", "point|comma",
             "Whether 1.234 or 1,234 is a little over one (default: from the file)",
             [&](const std::string& text) { files.decimal = text; });
  command.add_flag("--signed-amounts", files.signed_amounts, "Take the size of negative amounts");
  command.add_option("--rejects", files.rejects_path, "Keep rejected rows in this file")->type_name("FILE");
  command.option_defaults()->group("Options");
  return paths->type_name("FILE");
}

void add_serve(CLI::App& app, Action& action) {
  const auto serve = [](const cli::ServeArguments& arguments) {
    reserve_heap();
    return cli::serve(arguments);
  };
  auto made = add_command<cli::ServeArguments>(app, action, "serve", "Run the engine", serve);
  CLI::App& command = made.first;
  cli::ServeArguments& arguments = made.second;
  add_name(command, arguments.name);
  add_cores(command, arguments.cores);
  add_idle(command, arguments.idle, "adaptive");
  CLI::Option* data =
      add_data(command, arguments.data, "Where to store (default: $XDG_STATE_HOME/tapeline/NAME)");
  command.add_flag("--ephemeral", arguments.ephemeral, "Keep nothing on disk")->excludes(data);
  add_parsed(command, "--group", "[GROUP]",
             "Let a group's members publish and subscribe (default: only this user)",
             [&](const std::string& text) { arguments.group = text; })
      ->expected(0, 1);
  command.add_flag("--quiet", arguments.quiet, "Log only warnings and errors");
  add_views(command, arguments.views);
  command.footer("Example:\n  tapeline serve --cores 3 --quantile 0.999 --interval 1m,1h,1d");
}

void add_feed(CLI::App& app, Action& action) {
  auto [command, arguments] = add_command<cli::FeedArguments>(
      app, action, "feed", "Publish files, a pipe, Kafka or generated trades", cli::feed);
  add_engine(command, arguments.engine);
  command
      .add_option("--feed", arguments.feed, "The feed's name, for alerts, counters and comparing trade ids")
      ->type_name("NAME");
  CLI::Option* rate = add_number(command, "--rate", arguments.pace.rate, 1e-3, 1e9,
                                 "Records per second (default: as fast as possible)");
  add_number(command, "--speed", arguments.pace.speed, 1e-3, 1e12, "Replay at this multiple of recorded time")
      ->excludes(rate);
  command.add_flag("--again", arguments.files.options.again,
                   "Feed the files whole, even what was fed before (default: resume them)");
  add_files(command, arguments.files);

  command.option_defaults()->group("Generating trades");
  CLI::Option* synthetic = command.add_flag(
      "--synthetic", arguments.synthetic, "Trades that end now or, with --rate, are dated as they are sent");
  add_number<std::uint64_t>(command, "--count", arguments.count, 0, 100'000'000'000,
                            "How many (default: 1,000,000; with --rate, no end)")
      ->needs(synthetic);
  add_number<std::uint32_t>(command, "--assets", arguments.assets, 1, max_assets,
                            "Of how many assets (default: 200)")
      ->needs(synthetic);
  add_number<std::uint32_t>(command, "--seed", arguments.seed, 0, UINT32_MAX, "Which trades (default: 1)")
      ->needs(synthetic);
  add_kafka_input(command, arguments.kafka);
  command.footer(
      "Examples:\n  tapeline feed trades.csv.gz\n  tapeline feed --synthetic --rate 1000\n  tapeline feed "
      "--kafka localhost:9092 --topic trades --partitions 0-3");
}

void add_watch(CLI::App& app, Action& action) {
  auto [command, arguments] = add_command<cli::WatchArguments>(
      app, action, "watch", "Follow an engine's alerts, candles or averages", cli::watch);
  add_result_kind(command, "topic", arguments.kind, "What to follow")->required();
  add_engine(command, arguments.engine);
  command
      .add_option("--from", arguments.from,
                  "Begin at the start, or after a cursor that watch printed (default: now)")
      ->type_name("start|CURSOR");
  add_number<std::uint64_t>(command, "--count", arguments.count, 0, 1'000'000'000'000'000,
                            "Stop after this many rows");
  add_assets(command, arguments.assets);
  command.add_flag("--forming", arguments.forming, "Also candles that have not closed yet");
  add_idle(command, arguments.idle, "sleep");
  add_format(command, arguments.format);
  command.footer("Example:\n  tapeline watch alerts --from start --asset BTC-USDT");
}

void add_run(CLI::App& app, Action& action) {
  auto [command, arguments] = add_command<cli::RunArguments>(
      app, action, "run", "Apply the views to files or to stored history", cli::run);
  add_result_kind(command, "--emit", arguments.kind, "Which results (default: alerts)");
  add_format(command, arguments.format);
  CLI::Option* data = add_data(command, arguments.data, "Replay this data directory, in place of files");
  add_views(command, arguments.views);
  add_files(command, arguments.files);
  for (CLI::Option* option :
       command.get_options([](CLI::Option* one) { return one->get_group() == "Reading files"; }))
    option->excludes(data);
  command.footer(
      "Examples:\n  tapeline run trades.csv --min-trades 1000\n  tapeline run bars.csv --emit candles "
      "--interval 1d --tz Europe/London\n  tapeline run --data ~/.local/state/tapeline/default --quantile "
      "0.999");
}

void add_query(CLI::App& app, Action& action) {
  auto made =
      add_command<cli::QueryArguments>(app, action, "query", "Read what an engine has stored", cli::query);
  CLI::App& command = made.first;
  cli::QueryArguments& arguments = made.second;
  Query& query = arguments.query;
  add_choice(command, "what", arguments.kind, {"trades", "alerts", "candles", "thresholds", "averages"},
             "What to read")
      ->required();
  CLI::Option* name = add_name(command, arguments.name);
  add_data(command, arguments.data, "Read this data directory, and need no engine")->excludes(name);
  add_assets(command, query.assets);
  add_parsed(command, "--since", "TIME", "From this time, such as 2024-05-13 or 2024-05-13T09:30:00-04:00",
             [&](const std::string& text) { query.since_ns = jobs::parse_time_ns(text); });
  add_parsed(command, "--until", "TIME", "Up to, but not including, this time",
             [&](const std::string& text) { query.until_ns = jobs::parse_time_ns(text); });
  add_parsed(command, "--interval", "LENGTH",
             "Of candles: any multiple of a stored one (default: all that are stored)",
             [&](const std::string& text) { query.interval = views::Interval::parse(text).name; });
  add_parsed(command, "--quantile", "Q", "Of thresholds (default: each view's own)",
             [&](const std::string& text) {
               views::Quantile::parse(text);
               query.quantile = text;
             });
  add_number<std::uint64_t>(command, "--limit", query.limit, 0, 1'000'000'000'000'000, "Only the first rows");
  add_format(command, arguments.format);
  command.footer(
      "Examples:\n  tapeline query candles --asset BTC-USDT --interval 1d --since 2024-05-01\n  tapeline "
      "query thresholds --quantile 0.95");
}

void add_status(CLI::App& app, Action& action) {
  auto [command, arguments] = add_command<cli::StatusArguments>(
      app, action, "status", "Show an engine's counters and health", cli::status);
  add_name(command, arguments.name);
  add_format(command, arguments.format);
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Large-trade alerts, candles and moving averages, through shared memory.", "tapeline");
  app.set_version_flag("--version", "tapeline " TAPELINE_VERSION);
  app.formatter(std::make_shared<HelpFormatter>());
  app.require_subcommand(0, 1);

  Action action;
  app.add_subcommand("demo", "See it work, in ten seconds")->callback([&] { action = demo; });
  for (const auto add :
       {add_serve, add_feed, add_watch, add_run, add_query, add_forward, add_status, add_bench})
    add(app, action);
  app.footer(
      "`tapeline COMMAND --help` tells more.\nExit status: 0 done, 1 failed or input rejected, 2 wrong "
      "usage.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{} (see --help)", complaint_about(error, app, {argv + 1, argv + argc})));
  }
  if (action) return action();
  fmt::print(stderr, "{}", app.help());
  return cli::exit_usage;
}

}  // namespace
}  // namespace tapeline::app

int main(int argc, char** argv) {
  using namespace tapeline;
  try {
    return app::parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    output::note(std::string("tapeline: ") + error.what());
    return dynamic_cast<const UsageError*>(&error) != nullptr ? cli::exit_usage : cli::exit_failed;
  }
}
