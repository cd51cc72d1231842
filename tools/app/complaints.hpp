// What to say of a wrong command line. The parser quotes what it could not place, which may be a secret.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "feeders/secrets.hpp"

namespace tapeline::app {

// The flags count too, since the command itself may be what is mistyped.
inline bool may_involve_secrets(std::string_view argument) {
  return argument == "forward" || argument.find("://") != std::string_view::npos ||
         argument.starts_with("--url") || argument.starts_with("--key") || argument.starts_with("--header") ||
         argument.starts_with("--kafka") || argument.starts_with("-X") || argument.starts_with("sasl.") ||
         argument.starts_with("ssl.");
}

// Nothing unless it is sure to be a flag's name.
inline std::string flag_in(const std::string& argument) {
  const std::string name = argument.substr(0, argument.starts_with("--") ? argument.find('=') : 2);
  const bool is_flag = name.starts_with('-') && name.size() <= 24 &&
                       std::ranges::all_of(name, [](unsigned char c) { return c == '-' || isalpha(c) != 0; });
  return is_flag ? name : "";
}

inline std::string complaint_about(const CLI::ParseError& error, const CLI::App& app,
                                   std::span<char*> arguments) {
  if (std::ranges::none_of(arguments, may_involve_secrets)) return error.what();

  if (dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr) {
    std::string shown;
    for (const std::string& extra : app.remaining(/*recurse=*/true))
      shown += ' ' + (flag_in(extra).empty() ? "***" : flag_in(extra));
    return "these arguments were not expected:" + shown;
  }

  // A secret may have become the value of another flag, which the message then quotes whole. Those flags' own
  // values are numbers, or short and plain.
  feeders::Redactor redactor;
  for (std::string_view value : arguments) {
    if (value.starts_with("--"))
      value.remove_prefix(std::min(flag_in(value.data()).size() + 1, value.size()));
    const bool is_numeric = value.find_first_not_of("0123456789:,-") == std::string_view::npos;
    if (!is_numeric && (value.size() > 16 || value.find_first_of(":=") != std::string_view::npos))
      redactor.add_whole(value);
  }
  return redactor.redact(error.what());
}

}  // namespace tapeline::app
