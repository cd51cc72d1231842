// The kinds of option, and the options that several commands have.
// Only main.cpp includes this, because each file that uses CLI11 is slow to compile.
#pragma once

#include <functional>

#include <CLI/CLI.hpp>

#include <tapeline/error.hpp>

#include "engine/runtime/setting_keys.hpp"
#include "tools/cli/commands.hpp"

namespace tapeline::app {

// Runs the command that was chosen.
using Action = std::function<int()>;

// Makes a command whose arguments outlive the parsing.
template <class Arguments, class Function>
std::pair<CLI::App&, Arguments&> add_command(CLI::App& parent, Action& action, const std::string& name,
                                             const std::string& summary, Function function) {
  auto arguments = std::make_shared<Arguments>();
  CLI::App* command = parent.add_subcommand(name, summary);
  command->callback([&action, arguments, function] { action = [=] { return function(*arguments); }; });
  return {*command, *arguments};
}

// An option whose text goes through one of the project's own parsers.
template <class Set>
CLI::Option* add_parsed(CLI::App& command, const std::string& name, const std::string& type,
                        const std::string& help, Set set) {
  const auto parse = [=](const std::string& text) {
    try {
      set(text);
    } catch (const UsageError& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return command.add_option_function<std::string>(name, parse, help)->type_name(type);
}

template <class Value>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Value& value,
                        const std::vector<std::string>& names, const std::string& help) {
  const std::string choices = fmt::to_string(fmt::join(names, "|"));
  return add_parsed(command, name, choices, help, [=, &value](const std::string& text) {
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) throw UsageError(fmt::format("'{}' is not one of {}", text, choices));
    value = static_cast<Value>(found - names.begin());
  });
}

// Takes 1e6 for a whole number too. Throws UsageError.
template <class Number>
Number parse_number(const std::string& text, Number least, Number most) {
  double number = 0;
  if (!CLI::detail::lexical_cast(text, number) ||
      !(number >= static_cast<double>(least) && number <= static_cast<double>(most)) ||
      static_cast<double>(static_cast<Number>(number)) != number) {
    throw UsageError(fmt::format("'{}' is not a {}number from {} to {}", text,
                                 std::is_integral_v<Number> ? "whole " : "", least, most));
  }
  return static_cast<Number>(number);
}

template <class Number, class Target>
CLI::Option* add_number(CLI::App& command, const std::string& name, Target& target, Number least, Number most,
                        const std::string& help) {
  return add_parsed(command, name, "N", help,
                    [=, &target](const std::string& text) { target = parse_number(text, least, most); });
}

inline CLI::Option* add_path(CLI::App& command, const std::string& name, const std::string& type,
                             std::string& path, const std::string& help) {
  return add_parsed(command, name, type, help, [&path](const std::string& text) {
    if (text.empty()) throw UsageError("the path is empty");
    path = text;
  });
}

inline CLI::Option* add_name(CLI::App& command, std::string& name) {
  return command.add_option("--name", name, "Which engine (default: default)")->type_name("NAME");
}

inline void add_engine_timeout(CLI::App& command, EngineTimeout& timeout) {
  add_parsed(
      command, "--timeout", "DURATION", "Give up after waiting this long for an engine, such as 10s",
      [&](const std::string& text) { timeout.emplace(runtime::parse_non_negative_duration_ns(text)); });
}

inline void add_assets(CLI::App& command, std::vector<std::string>& assets) {
  command.add_option("--asset", assets, "Only this asset; may be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false);
}

inline CLI::Option* add_data(CLI::App& command, std::string& data, const std::string& help) {
  return add_path(command, "--data", "DIR", data, help);
}

inline CLI::Option* add_cores(CLI::App& command, std::vector<runtime::Core>& cores) {
  return command
      .add_option("--cores", cores, "One shard on each, such as 2,3 (default: the last allowed core)")
      ->type_name("LIST")
      ->delimiter(',');
}

inline void add_format(CLI::App& command, output::Format& format) {
  add_choice(command, "--format", format, {"table", "csv", "jsonl"},
             "Default: a table on a terminal, else JSON Lines");
}

inline void add_idle(CLI::App& command, Idle& idle, const std::string& fallback) {
  add_choice(command, "--idle", idle, {"adaptive", "spin", "sleep"},
             "With nothing to read: spin for a second and then nap, always spin, or always nap (default: " +
                 fallback + ")");
}

inline void add_views(CLI::App& command, jobs::ViewArguments& views) {
  command.option_defaults()->group("Views");
  command
      .add_option("--config", views.config_path, "A TOML file of named views; without one, one of each kind")
      ->type_name("FILE");
  const auto add = [&](const std::string& flag, const std::string& key, const std::string& type,
                       const std::string& help) {
    add_parsed(command, flag, type, help,
               [&views, key](const std::string& text) { views.shortcuts[key] = text; });
  };
  add("--quantile", "quantile", "Q", "Alert at or above this quantile (default: 0.99)");
  add("--days", "days", "N", "...of this many calendar days (default: 30)");
  add("--min-days", "min_days", "N", "No alerts until the window has trades on this many days (default: 1)");
  add("--min-trades", "min_trades", "N", "No alerts until the window has this many trades (default: 1)");
  command
      .add_option_function<std::vector<std::string>>(
          "--interval",
          [&](const auto& texts) { views.shortcuts["intervals"] = fmt::to_string(fmt::join(texts, ",")); },
          "Candle lengths, in s, m, h, d, w or mo (default: 1m,4h)")
      ->type_name("LIST")
      ->allow_extra_args(false);
  add("--tz", "tz", "ZONE", "The zone of days and candles, such as America/New_York (default: UTC)");
  add("--offset", "offset", "DURATION", "When the candles' day starts, such as 9h30m (default: 0)");
  add("--last", "last", "N", "Average this many values (default: 10)");
  command.add_flag_callback(
      "--weighted", [&] { views.shortcuts["weighted"] = "true"; }, "Weight the average by amount");
  command.option_defaults()->group("Options");
}

}  // namespace tapeline::app
