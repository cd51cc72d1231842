#include "tools/forward/secrets.hpp"

#include <cstdlib>

#include <fmt/core.h>

#include <tapeline/error.hpp>

namespace tapeline::forward {
namespace {

std::optional<std::string> read_text(const SecretSource& source) {
  if (source.value) return source.value;
  if (!source.path.empty()) return feeders::read_secret_file(source.path, source.flag + "-file");
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment
  const char* const value = std::getenv(source.variable.c_str());
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

std::string ways_to_give(const SecretSource& source) {
  return fmt::format("{0}, {0}-file or ${1}", source.flag, source.variable);
}

}  // namespace

std::vector<feeders::SecretLine> read_secret_lines(const SecretSource& source) {
  const std::optional<std::string> text = read_text(source);
  if (!text) return {};
  std::vector<feeders::SecretLine> lines = feeders::secret_lines_in(*text);
  // It must not pass for absent, or a default would take its place.
  if (lines.empty())
    throw UsageError(fmt::format("the value of {} is empty, or a comment", ways_to_give(source)));
  return lines;
}

std::optional<std::string> read_secret(const SecretSource& source) {
  const std::vector<feeders::SecretLine> lines = read_secret_lines(source);
  if (lines.empty()) return std::nullopt;
  if (lines.size() > 1) {
    throw UsageError(fmt::format("{} must hold a single line, and line {} is another", ways_to_give(source),
                                 lines[1].number));
  }
  return lines.front().text;
}

std::string read_required_secret(const SecretSource& source) {
  if (auto secret = read_secret(source)) return std::move(*secret);
  throw UsageError("give " + ways_to_give(source));
}

}  // namespace tapeline::forward
