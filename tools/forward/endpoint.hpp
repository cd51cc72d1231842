// An HTTP endpoint that is asked again and again, until it takes a body or refuses it for good.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/forward/http_client.hpp"
#include "tools/forward/url.hpp"

namespace tapeline::forward {

enum class Verdict { accepted, try_again, too_large, refused };

struct Judgement {
  Verdict verdict;
  std::string cause{};         // to tell in place of the response's body; it holds no secret
  std::size_t quote_from = 0;  // where in the body the cause is, otherwise
};

Judgement judge_by_status(const Response& response);

// Throws UsageError unless it is a "Name: value" that may be sent.
void check_header(const std::string& header);

class Endpoint {
 public:
  struct Manners {
    std::string content_type = "application/json";
    std::vector<std::string> headers;  // the user's, each "Name: value"
    std::string secret_in_body;
    Clock::duration least_gap{};  // from an answer to the next request
    Judgement (*judge)(const Response&) = judge_by_status;
  };

  // Throws UsageError.
  Endpoint(const Url& url, const Manners& manners, const ConnectionSettings& settings);

  // Throws Error if it is refused.
  void deliver(std::string_view body, const TakeTurn& take_turn);
  // The same, but returns false if it is too large.
  bool deliver_unless_too_large(std::string_view body, const TakeTurn& take_turn);

 private:
  std::string describe(const Response& response, const Judgement& judgement) const;

  Manners manners_;
  feeders::Redactor redactor_;
  HttpClient client_;
  Clock::time_point next_request_;
};

}  // namespace tapeline::forward
