#include "tools/output/console.hpp"

#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>

#include <fmt/core.h>

#include "ipc/system.hpp"
#include "tools/output/escaping.hpp"

namespace tapeline::output {
namespace {

constexpr std::string_view clear_line = "\r\x1b[K";

bool& progress_is_shown() {
  static bool shown = false;
  return shown;
}

// There is nowhere to report a failure of this stream.
void write_notes(std::string_view text) { write_all(STDERR_FILENO, std::as_bytes(std::span(text))); }

}  // namespace

bool results_go_to_terminal() {
  static const bool terminal = isatty(STDOUT_FILENO) != 0;
  return terminal;
}

bool results_mix_with_notes() {
  struct stat results {};
  struct stat notes {};
  return fstat(STDOUT_FILENO, &results) == 0 && fstat(STDERR_FILENO, &notes) == 0 &&
         results.st_dev == notes.st_dev && results.st_ino == notes.st_ino && !S_ISCHR(results.st_mode);
}

std::optional<std::size_t> terminal_columns() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

void write_results(std::string_view text) {
  if (text.empty()) return;
  if (results_go_to_terminal()) hide_progress();
  if (!write_all(STDOUT_FILENO, std::as_bytes(std::span(text))))
    throw_system_error("cannot write the results");
}

void note(std::string_view line) {
  hide_progress();
  write_notes(for_terminal(line) + '\n');
}

void show_progress(double fraction, std::string_view label) {
  static const bool terminal = isatty(STDERR_FILENO) != 0;
  if (!terminal) return;
  constexpr int width = 30;
  std::string bar;
  if (fraction >= 0) {
    fraction = std::min(fraction, 1.0);
    const int filled = static_cast<int>(fraction * width);
    bar = fmt::format("{:█<{}}{:░<{}} {:3.0f}%  ", "", filled, "", width - filled, 100 * fraction);
  }
  write_notes(fmt::format("{}{}{}", clear_line, bar, label));
  progress_is_shown() = true;
}

void hide_progress() {
  if (std::exchange(progress_is_shown(), false)) write_notes(clear_line);
}

}  // namespace tapeline::output
