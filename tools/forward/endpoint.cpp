#include "tools/forward/endpoint.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <fmt/core.h>

#include <tapeline/error.hpp>

namespace tapeline::forward {
namespace {

constexpr std::size_t most_quoted_bytes = 400;

bool is_named(const std::string& header, const std::string& name) {
  return absl::StartsWithIgnoreCase(header, name + ':');
}

std::string value_of(const std::string& header) {
  return std::string(absl::StripAsciiWhitespace(header.substr(header.find(':') + 1)));
}

void add_secrets(feeders::Redactor& redactor, const std::string& header) {
  for (const char* name : {"Content-Type", "Accept", "X-ClickHouse-User", "X-ClickHouse-Database"}) {
    if (is_named(header, name)) return;
  }
  std::string value = value_of(header);
  const bool is_basic = value.starts_with("Basic ");
  if (is_basic || value.starts_with("Bearer ")) value.erase(0, value.find(' ') + 1);
  redactor.add(value);
  // A server may name the user or the password in it.
  if (std::string login; is_basic && absl::Base64Unescape(value, &login)) {
    redactor.add(login);
    redactor.add(login.substr(login.find(':') + 1));
  }
}

std::vector<std::string> headers_for(const Endpoint::Manners& manners) {
  std::vector<std::string> headers = manners.headers;
  std::ranges::for_each(headers, check_header);
  if (std::ranges::none_of(headers, [](const std::string& one) { return is_named(one, "Content-Type"); }))
    headers.push_back("Content-Type: " + manners.content_type);
  return headers;
}

}  // namespace

void check_header(const std::string& header) {
  const auto is_in_name = [](char byte) {
    return absl::ascii_isalnum(byte) || absl::StrContains("!#$%&'*+-.^_`|~", byte);
  };
  const auto name_end = std::ranges::find_if_not(header, is_in_name);
  if (name_end == header.begin() || name_end == header.end() || *name_end != ':' || value_of(header).empty())
    throw UsageError("a header must be written as 'Name: value'");
  if (std::ranges::any_of(header, [](char byte) { return absl::ascii_iscntrl(byte) && byte != '\t'; }))
    throw UsageError("a header must not hold a line break or another control character");
  for (const char* name : {"Content-Length", "Transfer-Encoding", "Expect"}) {
    if (is_named(header, name)) throw UsageError(fmt::format("the header {} cannot be set", name));
  }
}

Judgement judge_by_status(const Response& response) {
  const long status = response.status;
  if (status == 0) return {response.is_hopeless ? Verdict::refused : Verdict::try_again};
  if (status / 100 == 2) return {Verdict::accepted};
  if (status / 100 == 3) return {Verdict::refused, "a redirect is not followed; give the final URL"};
  if (status == 408 || status == 429 || status / 100 == 5) return {Verdict::try_again};
  return {status == 413 ? Verdict::too_large : Verdict::refused};
}

Endpoint::Endpoint(const Url& url, const Manners& manners, const ConnectionSettings& settings)
    : manners_(manners), redactor_(url.redactor()), client_(url.text(), headers_for(manners), settings) {
  redactor_.add(manners.secret_in_body);
  for (const std::string& header : manners.headers) add_secrets(redactor_, header);
}

void Endpoint::deliver(std::string_view body, const TakeTurn& take_turn) {
  if (!deliver_unless_too_large(body, take_turn))
    throw Error("cannot deliver: HTTP 413, though the request cannot be made smaller");
}

bool Endpoint::deliver_unless_too_large(std::string_view body, const TakeTurn& take_turn) {
  for (Backoff backoff;;) {
    pause_until(next_request_, take_turn);
    const Response response = client_.post(body, take_turn);
    next_request_ = Clock::now() + manners_.least_gap;
    const Judgement judgement = manners_.judge(response);
    switch (judgement.verdict) {
      case Verdict::accepted:
        backoff.succeed();
        return true;
      case Verdict::too_large:
        return false;
      case Verdict::refused:
        throw Error("cannot deliver: " + describe(response, judgement));
      case Verdict::try_again:
        backoff.wait_after(describe(response, judgement), take_turn, response.retry_after);
    }
  }
}

std::string Endpoint::describe(const Response& response, const Judgement& judgement) const {
  if (response.has_stalled) return "the request stalled";
  const std::string what =
      response.status == 0 ? redactor_.redact(response.failure) : fmt::format("HTTP {}", response.status);
  // Cut only afterwards, so that no secret is cut beyond recognition.
  std::string why = judgement.cause.empty() ? redactor_.redact(response.body.substr(judgement.quote_from))
                                            : judgement.cause;
  absl::RemoveExtraAsciiWhitespace(&why);
  if (why.size() > most_quoted_bytes) why = why.substr(0, most_quoted_bytes) + "...";
  return why.empty() ? what : what + ": " + why;
}

}  // namespace tapeline::forward
