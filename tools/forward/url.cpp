#include "tools/forward/url.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "tools/forward/curl_library.hpp"

namespace tapeline::forward {
namespace {

// Empty if it has none.
std::string part_of(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  if (curl().curl_url_get(url, part, &text, flags) != CURLUE_OK) return {};
  const auto owner = own<void>(text, curl().curl_free);
  return text;
}

// As a server reads a parameter's value.
std::string decoded(const std::string& value) {
  const auto url = own(curl().curl_url(), curl().curl_url_cleanup);
  curl().curl_url_set(url.get(), CURLUPART_QUERY, value.c_str(), 0);
  return part_of(url.get(), CURLUPART_QUERY, CURLU_URLDECODE);
}

// ClickHouse's errors quote its query and its settings, which nearly all have an underscore in their names.
bool is_public(const std::string& name, const std::string& value, bool is_clickhouse) {
  if (feeders::names_a_secret(name)) return false;
  if (value.size() <= 5 && std::ranges::all_of(value, absl::ascii_isdigit)) return true;
  return name == "query" ||
         (is_clickhouse && (name == "database" || name == "user" || absl::StrContains(name, '_')));
}

void add_values(feeders::Redactor& redactor, const std::vector<std::string>& parameters) {
  const bool is_clickhouse = std::ranges::any_of(
      parameters, [](const std::string& one) { return absl::StartsWithIgnoreCase(one, "query=insert"); });
  for (const std::string& parameter : parameters) {
    const std::size_t equals = parameter.find('=');
    const std::string value = equals == std::string::npos ? parameter : parameter.substr(equals + 1);
    if (is_public(parameter.substr(0, equals), value, is_clickhouse)) continue;
    redactor.add(value);
    redactor.add(decoded(value));
  }
}

}  // namespace

Url::Url(std::string text) : text_(std::move(text)) {
  if (text_.starts_with('"') || text_.starts_with('\''))
    throw UsageError("the URL is in quotes; leave them out");
  const auto owner = own(curl().curl_url(), curl().curl_url_cleanup);
  CURLU* const url = owner.get();
  const CURLUcode code = curl().curl_url_set(url, CURLUPART_URL, text_.c_str(), 0);
  if (code != CURLUE_OK && text_.find(' ') != std::string::npos)
    throw UsageError("the URL holds a space; write it as %20");
  if (code != CURLUE_OK && code != CURLUE_BAD_SCHEME && code != CURLUE_UNSUPPORTED_SCHEME)
    throw UsageError(fmt::format("the URL is not valid: {}", curl().curl_url_strerror(code)));
  const std::string scheme = part_of(url, CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") throw UsageError("the URL must start with http:// or https://");

  for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_HOST, CURLUPART_PATH}) {
    if (part_of(url, part) == "/") continue;
    redactor_.add(part_of(url, part));
    redactor_.add(part_of(url, part, CURLU_URLDECODE));
  }
  // They travel as an Authorization header.
  const std::string login =
      part_of(url, CURLUPART_USER, CURLU_URLDECODE) + ':' + part_of(url, CURLUPART_PASSWORD, CURLU_URLDECODE);
  if (login != ":") redactor_.add(absl::Base64Escape(login));

  std::vector<std::string> parameters = absl::StrSplit(part_of(url, CURLUPART_QUERY), '&', absl::SkipEmpty());
  add_values(redactor_, parameters);
  std::erase_if(parameters, [](const std::string& parameter) { return parameter.starts_with("password="); });
  identity_ = fmt::format("{}:{}{}?{}", part_of(url, CURLUPART_HOST),
                          part_of(url, CURLUPART_PORT, CURLU_DEFAULT_PORT), part_of(url, CURLUPART_PATH),
                          fmt::join(parameters, "&"));
}

}  // namespace tapeline::forward
