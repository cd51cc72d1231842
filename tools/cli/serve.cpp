#include <grp.h>

#include <csignal>
#include <set>
#include <utility>

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "engine/runtime/engine.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/stop_signals.hpp"

namespace tapeline::cli {
namespace {

gid_t find_group(const std::string& name) {
  if (name.empty()) return getegid();
  const group* found = getgrnam(name.c_str());  // NOLINT(concurrency-mt-unsafe): no other thread exists yet
  if (found == nullptr) throw UsageError(fmt::format("--group: there is no group '{}'", name));
  return found->gr_gid;
}

std::optional<store::Path> data_directory(const ServeArguments& arguments) {
  if (arguments.ephemeral) return std::nullopt;
  return arguments.data.empty() ? runtime::default_data_directory(arguments.name)
                                : store::Path(arguments.data);
}

// Returns false if it is asked to stop first.
bool start_when_there_is_room(std::optional<runtime::Engine>& engine, const runtime::EngineOptions& options) {
  for (bool has_said = false; !stop_requested(); std::this_thread::sleep_for(std::chrono::seconds(1))) {
    try {
      engine.emplace(options);
      return true;
    } catch (const store::DiskFull& full) {
      if (!std::exchange(has_said, true)) spdlog::error("{}; waiting for room", full.what());
    }
  }
  return false;
}

}  // namespace

int serve(const ServeArguments& arguments) {
  spdlog::set_default_logger(spdlog::stderr_color_mt("tapeline"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
  if (arguments.quiet) spdlog::set_level(spdlog::level::warn);
  std::signal(SIGPIPE, SIG_IGN);  // a closed log is no reason to stop
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on the size of files is treated as a full disk

  const runtime::EngineOptions options{
      .name = arguments.name,
      .config = runtime::load_config(arguments.views.config_path, arguments.views.shortcuts),
      .cores = arguments.cores,
      .idle = arguments.idle,
      .access = {arguments.group ? std::optional(find_group(*arguments.group)) : std::nullopt},
      .data = data_directory(arguments)};
  catch_stop_signals();
  std::optional<runtime::Engine> engine;
  if (!start_when_there_is_room(engine, options)) return exit_failed;
  const auto& cores = engine->cores();
  runtime::run_only_on(runtime::cores_other_than(cores));
  if (std::set(cores.begin(), cores.end()).size() < cores.size())
    spdlog::warn("shards that share a core are slow");
  spdlog::info("engine '{}' is ready on core {}, with the views {}; it keeps {}", options.name,
               fmt::join(cores, ","), fmt::join(options.config.views.names(), ", "),
               options.data ? "its data in " + options.data->string() : "nothing on disk");
  while (!stop_requested()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  const bool has_stored_all = engine->stop();
  spdlog::info("engine '{}' has stopped", options.name);
  return has_stored_all ? exit_done : exit_failed;
}

}  // namespace tapeline::cli
