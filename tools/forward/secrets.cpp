#include "tools/forward/secrets.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <tapeline/error.hpp>

namespace tapeline::forward {
namespace {

constexpr std::size_t max_file_bytes = 64 << 10;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view mask = "***";

// Its messages leave out the path, which may be the secret itself, given with the wrong flag.
std::string read_file(const SecretSource& source) {
  std::ifstream file(source.path, std::ios::binary);
  std::string text(max_file_bytes, '\0');
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  if (file.good()) throw UsageError(source.flag + "-file names a file that is too long");
  if (!file.eof()) {
    throw UsageError(fmt::format("cannot read the file that {}-file names: {}", source.flag,
                                 std::generic_category().message(errno)));
  }
  if (text.find('\0') != std::string::npos)
    throw UsageError(source.flag + "-file names a file that is not UTF-8 text; is it UTF-16?");
  return text;
}

std::optional<std::string> read_text(const SecretSource& source) {
  if (source.value) return source.value;
  if (!source.path.empty()) return read_file(source);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment
  const char* const value = std::getenv(source.variable.c_str());
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

std::string ways_to_give(const SecretSource& source) {
  return fmt::format("{0}, {0}-file or ${1}", source.flag, source.variable);
}

bool is_in_word(char byte) { return absl::ascii_isalnum(byte) || !absl::ascii_isascii(byte); }

// Takes a word, or all that comes before the next one.
std::string_view take_run(std::string_view& text) {
  const auto end = std::ranges::find(text, !is_in_word(text.front()), is_in_word);
  const std::string_view run(text.begin(), end);
  text.remove_prefix(run.size());
  return run;
}

}  // namespace

std::vector<std::string> read_secret_lines(const SecretSource& source) {
  std::optional<std::string> text = read_text(source);
  if (!text) return {};
  if (text->starts_with(byte_order_mark)) text->erase(0, byte_order_mark.size());
  std::vector<std::string> lines = absl::StrSplit(*text, '\n', absl::SkipWhitespace());
  for (std::string& line : lines) absl::StripAsciiWhitespace(&line);
  // It must not pass for absent, or a default would take its place.
  if (lines.empty()) throw UsageError(fmt::format("the value of {} is empty", ways_to_give(source)));
  return lines;
}

std::optional<std::string> read_secret(const SecretSource& source) {
  const std::vector<std::string> lines = read_secret_lines(source);
  if (lines.empty()) return std::nullopt;
  if (lines.size() > 1) throw UsageError(fmt::format("{} must hold a single line", ways_to_give(source)));
  return lines.front();
}

std::string read_required_secret(const SecretSource& source) {
  if (auto secret = read_secret(source)) return std::move(*secret);
  throw UsageError("give " + ways_to_give(source));
}

void Redactor::add(std::string_view secret) {
  if (secret.size() > mask.size()) wholes_.emplace_back(secret);
  while (!secret.empty()) {
    const std::string run(take_run(secret));
    if (is_in_word(run.front())) words_.push_back(absl::AsciiStrToLower(run));
  }
}

// Short words are too common as parts of others.
bool Redactor::is_secret(std::string_view word) const {
  const auto is_part = [](std::string_view part, std::string_view whole, std::size_t least_bytes) {
    return part.size() >= least_bytes && whole.find(part) != std::string_view::npos;
  };
  const std::string lower = absl::AsciiStrToLower(std::string(word));
  return std::ranges::any_of(words_, [&](const std::string& secret) {
    return lower == secret || is_part(secret, lower, 4) || is_part(lower, secret, 6);
  });
}

std::string Redactor::redact(std::string_view text) const {
  std::string rough(text);
  for (const std::string& whole : wholes_) absl::StrReplaceAll({{whole, mask.data()}}, &rough);
  std::string shown;
  for (std::string_view rest = rough; !rest.empty();) {
    const std::string_view run = take_run(rest);
    shown += is_in_word(run.front()) && is_secret(run) ? mask : run;
  }
  return shown;
}

}  // namespace tapeline::forward
