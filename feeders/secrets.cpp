#include "feeders/secrets.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <tapeline/error.hpp>

#include "feeders/files/text.hpp"

namespace tapeline::feeders {
namespace {

constexpr std::size_t max_file_bytes = 1 << 20;
constexpr std::string_view mask = "***";
// Anything shorter is too common in other text.
constexpr std::size_t least_word_bytes = 6;
constexpr std::size_t least_fragment_bytes = 8;
constexpr std::size_t least_number_bytes = 10;

// The last three have no width. Such spaces come along when a secret is copied from a web page.
constexpr auto spaces = std::to_array<std::string_view>(
    {" ", "\t", "\r", no_break_space, narrow_no_break_space, byte_order_mark, "\u200B", "\u2060"});

std::string_view without_spaces(std::string_view line) {
  const auto consume = [&](std::string_view space) {
    return consume_prefix(line, space) || consume_suffix(line, space);
  };
  while (std::ranges::any_of(spaces, consume)) {
  }
  return line;
}

std::string in_lower_case(std::string_view text) { return absl::AsciiStrToLower(std::string(text)); }

bool is_in_word(char byte) { return absl::ascii_isalnum(byte) || !absl::ascii_isascii(byte); }

// Takes a word, or all that comes before the next one.
std::string_view take_run(std::string_view& text) {
  const auto end = std::ranges::find(text, !is_in_word(text.front()), is_in_word);
  const std::string_view run(text.begin(), end);
  text.remove_prefix(run.size());
  return run;
}

// A short secret is hidden only where it stands alone, and not within a word, an address or a version.
void hide(std::string& text, const std::string& secret) {
  const auto is_word_at = [&](std::size_t at) { return at < text.size() && is_in_word(text[at]); };
  const auto goes_on_at = [&](std::size_t at) {
    return is_word_at(at) || (is_word_at(at - 1) && is_word_at(at + 1) && text[at] == '.');
  };
  for (std::size_t at = 0; (at = text.find(secret, at)) != std::string::npos;) {
    if (secret.size() < least_word_bytes && (goes_on_at(at - 1) || goes_on_at(at + secret.size()))) {
      ++at;
    } else {
      text.replace(at, secret.size(), mask);
      at += mask.size();
    }
  }
}

}  // namespace

std::string read_secret_file(const std::string& path, std::string_view flag) {
  std::ifstream file(path, std::ios::binary);
  std::string text(max_file_bytes, '\0');
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  if (file.good()) throw UsageError(fmt::format("{} names a file that is too long", flag));
  if (!file.eof()) {
    throw UsageError(
        fmt::format("cannot read the file that {} names: {}", flag, std::generic_category().message(errno)));
  }
  if (contains(text, '\0'))
    throw UsageError(fmt::format("{} names a file that is not UTF-8 text; is it UTF-16?", flag));
  return text;
}

std::vector<SecretLine> secret_lines_in(std::string_view text) {
  std::vector<SecretLine> lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view whole = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(whole.size() + 1, text.size()));
    const std::string_view line = without_spaces(whole);
    if (!line.empty() && !line.starts_with('#')) lines.push_back({std::string(line), number});
  }
  return lines;
}

bool names_a_secret(std::string_view name) {
  constexpr std::array signs{"pass", "pwd", "secret", "key", "token", "auth", "signature", "username"};
  const std::string lower = in_lower_case(name);
  return std::ranges::any_of(signs, [&](const char* sign) { return lower.find(sign) != std::string::npos; });
}

void Redactor::add_whole(std::string_view secret) {
  if (secret.empty()) return;
  wholes_.emplace_back(secret);
  std::ranges::sort(wholes_, std::ranges::greater(), &std::string::size);
}

void Redactor::add(std::string_view secret) {
  add_whole(secret);
  while (!secret.empty()) {
    const std::string_view run = take_run(secret);
    const std::size_t least = std::ranges::all_of(run, is_digit) ? least_number_bytes : least_word_bytes;
    if (is_in_word(run.front()) && run.size() >= least) words_.push_back(in_lower_case(run));
  }
}

bool Redactor::is_secret(std::string_view word) const {
  const std::string lower = in_lower_case(word);
  return std::ranges::any_of(words_, [&](const std::string& secret) {
    return lower.find(secret) != std::string::npos ||
           (lower.size() >= least_fragment_bytes && secret.find(lower) != std::string::npos);
  });
}

std::string Redactor::redact(std::string_view text) const {
  std::string rough(text);
  for (const std::string& whole : wholes_) hide(rough, whole);
  std::string shown;
  for (std::string_view rest = rough; !rest.empty();) {
    const std::string_view run = take_run(rest);
    shown += is_secret(run) ? mask : run;
  }
  return shown;
}

}  // namespace tapeline::feeders
