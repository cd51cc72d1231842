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

// Those that only a change of the URL, the table or the user's rights can mend.
constexpr std::array lasting_codes{
    6,    // CANNOT_PARSE_TEXT
    16,   // NO_SUCH_COLUMN_IN_TABLE
    27,   // CANNOT_PARSE_INPUT_ASSERTION_FAILED
    41,   // CANNOT_PARSE_DATETIME
    53,   // TYPE_MISMATCH
    60,   // UNKNOWN_TABLE
    62,   // SYNTAX_ERROR
    73,   // UNKNOWN_FORMAT
    81,   // UNKNOWN_DATABASE
    115,  // UNKNOWN_SETTING
    117,  // INCORRECT_DATA
    164,  // READONLY
    497,  // ACCESS_DENIED
    516,  // AUTHENTICATION_FAILED
};

struct Exception {
  int code = 0;
  std::size_t offset = 0;  // in the body
};

// 0 if there is none.
int number_starting(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::optional<Exception> exception_in(const Response& response) {
  // On a line of its own, or as a field of a JSON format. Neither can come from a user's text in a row that
  // some other server echoes, where newlines and quotes are escaped.
  const std::string body = '\n' + response.body;
  for (const std::string_view opening : {"\nCode: ", R"("exception": "Code: )", R"("exception":"Code: )"}) {
    const std::size_t start = body.find(opening);
    if (start != std::string::npos && body.find("Exception", start) != std::string::npos)
      return Exception{number_starting(std::string_view(body).substr(start + opening.size())),
                       opening.starts_with('\n') ? start : start - 1};
  }
  if (const auto header = response.headers.find("x-clickhouse-exception-code");
      header != response.headers.end())
    return Exception{number_starting(header->second)};
  return body.find("\n__exception__") != std::string::npos ? std::optional(Exception{}) : std::nullopt;
}

}  // namespace

Judgement judge_minding_clickhouse(const Response& response) {
  const std::optional<Exception> exception = exception_in(response);
  Judgement judgement = judge_by_status(response);
  if (!exception) return judgement;
  const int code = exception->code;
  // Newer versions break the connection after the error, which leaves no status.
  if (response.status < 300) {
    // An error that was cut off before its code may be either kind.
    const bool may_pass = code == 0 || std::ranges::count(passing_codes, code) != 0;
    judgement.verdict = may_pass ? Verdict::try_again : Verdict::refused;
  } else if (response.status / 100 == 5 && std::ranges::count(lasting_codes, code) != 0) {
    judgement.verdict = Verdict::refused;
  }
  if (response.body.empty()) judgement.cause = "ClickHouse's error " + std::to_string(code);
  judgement.quote_from = exception->offset;
  return judgement;
}

}  // namespace tapeline::forward
