// What to say of a wrong command line. The parser quotes what it could not place, which may be a secret.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "tools/forward/secrets.hpp"

namespace tapeline::app {

// The flags count too, since the command itself may be what is mistyped.
inline bool may_involve_secrets(std::string_view argument) {
  return argument == "forward" || argument.find("://") != std::string_view::npos ||
         argument.starts_with("--url") || argument.starts_with("--key") || argument.starts_with("--header") ||
         argument.starts_with("--kafka");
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

  // A secret may have become the value of another flag. Those flags' own values are short and plain.
  forward::Redactor redactor;
  for (const std::string_view argument : arguments) {
    const std::string_view value =
        argument.substr(argument.starts_with("--") ? flag_in(argument.data()).size() : 0);
    if (value.size() > 16 || value.find(':') != std::string_view::npos) redactor.add(value);
  }
  return redactor.redact(error.what());
}

}  // namespace tapeline::app
