// URLs, keys and headers: where they come from, and keeping them out of messages.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tapeline::forward {

struct SecretSource {
  std::string flag;                  // such as --url; the file's is --url-file
  std::string variable;              // in the environment
  std::optional<std::string> value;  // given with the flag
  std::string path;                  // given with the file's flag
};

// The lines of the flag, else of the file, else of the variable: trimmed, and without blank ones or a byte
// order mark. These throw UsageError, which never shows the secret.
std::vector<std::string> read_secret_lines(const SecretSource& source);
// The only line, if there is one.
std::optional<std::string> read_secret(const SecretSource& source);
std::string read_required_secret(const SecretSource& source);

// Hides secrets in text that someone else wrote. It goes word by word, since an echo may be partial, or
// have its punctuation escaped.
class Redactor {
 public:
  void add(std::string_view secret);
  std::string redact(std::string_view text) const;

 private:
  bool is_secret(std::string_view word) const;

  std::vector<std::string> wholes_;
  std::vector<std::string> words_;  // in lower case
};

}  // namespace tapeline::forward
