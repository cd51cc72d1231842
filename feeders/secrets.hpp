// Reading files of secrets, and keeping secrets out of messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tapeline::feeders {

struct SecretLine {
  std::string text;
  int number = 0;
};

// Throws UsageError. That names the flag and not the path, which may be a secret given with the wrong flag.
std::string read_secret_file(const std::string& path, std::string_view flag);

// Trimmed, even of spaces that cannot be seen, and without blank lines or those that start with #.
std::vector<SecretLine> secret_lines_in(std::string_view text);

// Whether a parameter or property of this name is a secret however plain its value looks.
bool names_a_secret(std::string_view name);

// Hides secrets in text that someone else wrote. A mask in text that the reader can guess gives the value
// away, so add only what may be secret, and never pass it tapeline's own words.
class Redactor {
 public:
  // Its long words too, since an echo may be partial, or have its punctuation escaped.
  void add(std::string_view secret);
  void add_whole(std::string_view secret);

  std::string redact(std::string_view text) const;

 private:
  bool is_secret(std::string_view word) const;

  std::vector<std::string> wholes_;  // the longest first, since one may be part of another
  std::vector<std::string> words_;   // in lower case
};

}  // namespace tapeline::feeders
