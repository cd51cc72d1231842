// The `forward` commands. To add a kind of destination, write its add_forward_KIND and list it in
// add_forward.
#pragma once

#include "tools/app/kafka_options.hpp"
#include "tools/app/options.hpp"
#include "tools/cli/forward.hpp"
#include "tools/forward/http.hpp"
#include "tools/forward/kafka.hpp"
#include "tools/forward/pagerduty.hpp"
#include "tools/forward/slack.hpp"

namespace tapeline::app {

// FLAG and FLAG-file. With neither, the source's variable is read.
inline void add_secret(CLI::App& command, forward::SecretSource& source, const std::string& type,
                       const std::string& help) {
  CLI::Option* value =
      add_parsed(command, source.flag, type, fmt::format("{} (default: ${})", help, source.variable),
                 [&source](const std::string& text) { source.value = text; });
  add_path(command, source.flag + "-file", "FILE", source.path, "Read that from a file, out of sight of ps")
      ->excludes(value);
}

inline void add_duration(CLI::App& command, const std::string& name, std::chrono::nanoseconds& duration,
                         std::int64_t (*parse_ns)(std::string_view), const std::string& help) {
  add_parsed(command, name, "DURATION", help, [&duration, parse_ns](const std::string& text) {
    duration = std::chrono::nanoseconds(parse_ns(text));
  });
}

struct ForwardKind {
  std::string name;
  std::string summary;
  std::string every = "0s";  // the default of --every
  bool takes_candles = true;
};

inline void add_forward_options(CLI::App& command, const ForwardKind& kind,
                                cli::ForwardArguments& arguments) {
  forward::Options& options = arguments.options;
  arguments.kind = kind.name;
  command.option_defaults()->group("What to forward");
  add_name(command, options.engine);
  add_engine_timeout(command, options.timeout);
  add_parsed(command, "--topic", kind.takes_candles ? "alerts|candles" : "alerts", "Default: alerts",
             [&options, kind](const std::string& text) {
               if (text == "alerts") return;
               if (!kind.takes_candles) throw UsageError(kind.name + " takes only alerts");
               if (text == "averages")
                 throw UsageError("averages have no seq to resume from; pipe `tapeline watch averages`");
               const char* const hint = kind.name == "kafka" ? "; --kafka-topic names Kafka's topic" : "";
               if (text != "candles")
                 throw UsageError(fmt::format("'{}' is not alerts or candles{}", text, hint));
               options.topic = forward::Topic::candles;
             });
  add_assets(command, options.assets);
  add_parsed(command, "--from", "now|start|CURSOR", "Where to begin if no cursor is saved yet (default: now)",
             [&options](const std::string& text) {
               if (text != "now") options.from = Cursor::parse(text);
             });
  add_path(command, "--cursor", "FILE", arguments.cursor_path,
           "Where to save the cursor (default: in $XDG_STATE_HOME/tapeline/NAME.cursors)");
  add_number<std::uint64_t>(command, "--count", options.count, 0, 1'000'000'000'000'000,
                            "Stop after delivering this many results");
  options.every = std::chrono::nanoseconds(runtime::parse_non_negative_duration_ns(kind.every));
  add_duration(command, "--every", options.every, runtime::parse_non_negative_duration_ns,
               fmt::format("The least gap before a send that is not full (default: {})", kind.every));
  command.option_defaults()->group("Where to");
}

// Makes `forward KIND` with the options that every kind has. The caller adds those of its settings.
template <class Settings>
std::pair<CLI::App&, Settings&> add_forward_kind(CLI::App& parent, Action& action, const ForwardKind& kind,
                                                 forward::Route (*open)(const Settings&)) {
  using Arguments = std::pair<cli::ForwardArguments, Settings>;
  auto [command, arguments] = add_command<Arguments>(
      parent, action, kind.name, kind.summary,
      [open](const Arguments& given) { return cli::forward_to(open(given.second), given.first); });
  add_forward_options(command, kind, arguments.first);
  return {command, arguments.second};
}

inline void add_connection(CLI::App& command, forward::ConnectionSettings& connection) {
  add_path(command, "--ca-file", "FILE", connection.ca_file,
           "Trust these certificates, in PEM, and not the system's");
  add_duration(command, "--stall-timeout", connection.stall_timeout, runtime::parse_positive_duration_ns,
               "Try again if a request makes no progress for this long (default: 30s)");
}

inline void add_forward_http(CLI::App& parent, Action& action) {
  auto [command, settings] =
      add_forward_kind(parent, action, {"http", "POST batches of JSON Lines"}, forward::open_http);
  add_secret(command, settings.url, "URL", "Where to POST");
  command.add_option("--header", settings.headers, "Send this too; may be repeated")
      ->type_name("'NAME: VALUE'")
      ->allow_extra_args(false);
  add_path(command, "--header-file", "FILE", settings.more_headers.path,
           fmt::format("More headers, one a line (default: ${})", settings.more_headers.variable));
  add_number<std::size_t>(command, "--batch-bytes", settings.batch_bytes, 1, 1'000'000'000,
                          "A batch is full at this size; 1 sends each result alone (default: 1e6)");
  add_connection(command, settings.connection);
  command.footer("Example:\n  tapeline forward http --url-file hook.url --topic candles --every 1s");
}

inline void add_forward_slack(CLI::App& parent, Action& action) {
  const ForwardKind kind{"slack", "Post digests of alerts to Slack", "30s", /*takes_candles=*/false};
  auto [command, settings] = add_forward_kind(parent, action, kind, forward::open_slack);
  add_secret(command, settings.url, "URL", "An incoming webhook");
  add_connection(command, settings.connection);
  command.footer("Example:\n  tapeline forward slack --url-file slack.url --every 5m");
}

inline void add_forward_pagerduty(CLI::App& parent, Action& action) {
  const ForwardKind kind{"pagerduty", "Trigger a PagerDuty alert for each asset and view", "5s",
                         /*takes_candles=*/false};
  auto [command, settings] = add_forward_kind(parent, action, kind, forward::open_pagerduty);
  add_secret(command, settings.key, "KEY", "The integration key");
  add_secret(command, settings.url, "URL", "In place of events.pagerduty.com");
  add_choice(command, "--severity", settings.severity,
             {forward::severity_names.begin(), forward::severity_names.end()}, "Default: warning");
  add_connection(command, settings.connection);
  command.footer("Example:\n  tapeline forward pagerduty --key-file pagerduty.key --asset BTC-USDT");
}

inline void add_forward_kafka(CLI::App& parent, Action& action) {
  auto made =
      add_forward_kind(parent, action, {"kafka", "Publish JSON, keyed by asset"}, forward::open_kafka);
  CLI::App& command = made.first;
  forward::KafkaSettings& settings = made.second;
  add_secret(command, settings.brokers, "BROKERS", "Such as host1:9092,host2:9092");
  command.add_option("--kafka-topic", settings.topic, "Default: tapeline.alerts or tapeline.candles")
      ->type_name("NAME");
  add_kafka_properties(command, settings.properties);
  command.parse_complete_callback([&] {
    const CLI::Option& topic = *command.get_option("--topic");
    if (command.count("--kafka-topic") == 0)
      settings.topic = "tapeline." + (topic.empty() ? "alerts" : topic.as<std::string>());
  });
  command.footer(
      "Example:\n  tapeline forward kafka --url localhost:9092 --kafka-properties kafka.properties");
}

inline void add_forward(CLI::App& app, Action& action) {
  CLI::App& parent =
      *app.add_subcommand("forward", "Deliver alerts or candles to another system")->require_subcommand(1);
  for (const auto add : {add_forward_http, add_forward_slack, add_forward_pagerduty, add_forward_kafka})
    add(parent, action);
}

}  // namespace tapeline::app
