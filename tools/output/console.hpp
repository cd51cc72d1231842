// The two standard streams. Results go to one; notes and the progress bar share the other.
#pragma once

#include <optional>
#include <string_view>

namespace tapeline::output {

bool results_go_to_terminal();
// Whether both go to the same file or pipe, as with 2>&1.
bool results_mix_with_notes();
// Nothing unless they do.
std::optional<std::size_t> terminal_columns();

// Throws Error if they cannot be written.
void write_results(std::string_view text);

// One line on standard error, with control characters escaped.
void note(std::string_view line);

// These do nothing unless standard error is a terminal. A fraction below 0 means that the end is unknown.
void show_progress(double fraction, std::string_view label);
void hide_progress();

}  // namespace tapeline::output
