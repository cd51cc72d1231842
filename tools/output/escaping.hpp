// Keeps users' text as text in each output format.
#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>

#include <tapeline/text.hpp>

namespace tapeline::output {

// As it is. For a few bytes this is quicker than the buffer's own append().
inline void append_text(fmt::memory_buffer& out, std::string_view text) {
  const std::size_t size = out.size();
  out.resize(size + text.size());
  detail::copy_short(out.data() + size, text.data(), text.size());
}

// With its quotes. JSON cannot hold bytes that are not UTF-8, so in such text they are read as Latin-1.
void append_json_string(fmt::memory_buffer& out, std::string_view text);

// Quoted where needed, and never taken for a formula by a spreadsheet.
void append_csv_cell(fmt::memory_buffer& out, std::string_view text);

// With nothing left that a terminal would act on.
std::string for_terminal(std::string_view text);

}  // namespace tapeline::output
