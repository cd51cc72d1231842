// URLs, keys and headers: where they come from.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "feeders/secrets.hpp"

namespace tapeline::forward {

struct SecretSource {
  std::string flag;                  // such as --url; the file's is --url-file
  std::string variable;              // in the environment
  std::optional<std::string> value;  // given with the flag
  std::string path;                  // given with the file's flag
};

// The lines of the flag, else of the file, else of the variable. These throw UsageError, which never shows
// the secret.
std::vector<feeders::SecretLine> read_secret_lines(const SecretSource& source);
// The only line, if there is one.
std::optional<std::string> read_secret(const SecretSource& source);
std::string read_required_secret(const SecretSource& source);

}  // namespace tapeline::forward
