#include "tools/cli/forward.hpp"

#include <csignal>

#include <absl/strings/str_replace.h>

#include "engine/runtime/config.hpp"
#include "ipc/layout.hpp"
#include "tools/cli/notes.hpp"
#include "tools/cli/stop_signals.hpp"
#include "tools/output/console.hpp"

namespace tapeline::cli {
namespace {

std::filesystem::path default_cursor_path(const forward::Route& route, const ForwardArguments& arguments) {
  const forward::Options& options = arguments.options;
  std::filesystem::path folder;
  try {
    folder = runtime::default_data_directory(options.engine);
  } catch (const UsageError&) {
    throw UsageError("neither XDG_STATE_HOME nor HOME is set; give --cursor FILE");
  }
  // No engine's name has a dot, so this is no engine's data directory.
  return folder.concat(".cursors") /
         forward::default_cursor_name(arguments.kind, name_of(options.topic), route.identity, options.assets);
}

void note_start(const forward::CursorFile& cursor, const ForwardArguments& arguments) {
  const bool has_from = arguments.options.from.has_value();
  const std::string path = cursor.path();
  if (cursor.saved())
    return output::note(
        fmt::format("resuming from the cursor {}{}", path, has_from ? ", not from --from" : ""));
  output::note(fmt::format("the cursor {} is new{}", path, has_from ? "" : ", so this starts from now"));
  if (has_from || !arguments.cursor_path.empty()) return;
  for (const std::filesystem::path& other : forward::idle_cursors_like(cursor.path())) {
    output::note(
        fmt::format("WARNING: if this forwarder ran before with another URL or key, the results since it "
                    "stopped are being "
                    "skipped, and this is the only warning. To deliver them, stop it and add this to its "
                    "command for good: "
                    "--cursor '{}'",
                    absl::StrReplaceAll(other.string(), {{"'", R"('\'')"}})));
  }
}

}  // namespace

int forward_to(const forward::Route& route, const ForwardArguments& arguments) {
  const forward::Options& options = arguments.options;
  ipc::engine_segment_name(options.engine);  // which checks the name
  forward::CursorFile cursor(arguments.cursor_path.empty() ? default_cursor_path(route, arguments)
                                                           : std::filesystem::path(arguments.cursor_path),
                             options.engine, name_of(options.topic), options.assets);
  catch_stop_signals();
  std::signal(SIGPIPE, SIG_IGN);  // a TLS library writes to a closed connection as to any file
  note_start(cursor, arguments);
  note_if_waiting_for({.name = options.engine});
  const std::uint64_t missed = forward::deliver(options, *route.destination, cursor, stop_requested);
  return missed == 0 ? exit_done : exit_failed;
}

}  // namespace tapeline::cli
