#include "tools/forward/clickhouse_errors.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

namespace tapeline::forward {
namespace {

// Those of an overloaded or recovering server.
constexpr std::array passing_codes{
    159,  // TIMEOUT_EXCEEDED
    202,  // TOO_MANY_SIMULTANEOUS_QUERIES
    209,  // SOCKET_TIMEOUT
    210,  // NETWORK_ERROR
    241,  // MEMORY_LIMIT_EXCEEDED
    242,  // TABLE_IS_READ_ONLY
    243,  // NOT_ENOUGH_SPACE
    252,  // TOO_MANY_PARTS
    285,  // TOO_FEW_LIVE_REPLICAS
    319,  // UNKNOWN_STATUS_OF_INSERT
    394,  // QUERY_WAS_CANCELLED
    999,  // KEEPER_EXCEPTION
};

// 0 if there is none.
int number_starting(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::optional<int> error_code_in(const Response& response) {
  if (const auto header = response.headers.find("x-clickhouse-exception-code");
      header != response.headers.end())
    return number_starting(header->second);

  // On a line of its own, or as a field of a JSON format. Neither can come from a user's text in a row that
  // some other server echoes, where newlines and quotes are escaped.
  const std::string body = '\n' + response.body;
  for (const std::string_view opening : {"\nCode: ", R"("exception": "Code: )", R"("exception":"Code: )"}) {
    const std::size_t start = body.find(opening);
    if (start != std::string::npos && body.find("Exception", start) != std::string::npos)
      return number_starting(std::string_view(body).substr(start + opening.size()));
  }
  return body.find("\n__exception__") != std::string::npos ? std::optional(0) : std::nullopt;
}

}  // namespace

Judgement judge_minding_clickhouse(const Response& response) {
  // Newer versions break the connection after the error, which leaves no status.
  const std::optional<int> code = response.status < 300 ? error_code_in(response) : std::nullopt;
  if (!code) return judge_by_status(response);
  // An error that was cut off before its code may be either kind.
  const bool may_pass = *code == 0 || std::ranges::count(passing_codes, *code) != 0;
  return {may_pass ? Verdict::try_again : Verdict::refused,
          response.body.empty() ? "ClickHouse's error " + std::to_string(*code) : ""};
}

}  // namespace tapeline::forward
