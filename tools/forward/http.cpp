#include "tools/forward/http.hpp"

#include <tapeline/error.hpp>

#include "tools/forward/clickhouse_errors.hpp"
#include "tools/forward/keyed_rows.hpp"
#include "tools/output/console.hpp"

namespace tapeline::forward {
namespace {

std::vector<std::string> headers_of(const HttpSettings& settings) {
  std::vector<std::string> headers;
  const SecretSource& source = settings.more_headers;
  for (const feeders::SecretLine& line : read_secret_lines(source)) {
    try {
      check_header(line.text);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}:{}: {}", source.path.empty() ? '$' + source.variable : source.path,
                                   line.number, error.what()));
    }
    headers.push_back(line.text);
  }
  headers.insert(headers.end(), settings.headers.begin(), settings.headers.end());
  return headers;
}

class HttpDestination final : public Destination {
 public:
  HttpDestination(const Url& url, const HttpSettings& settings)
      : endpoint_(url,
                  {.content_type = "application/x-ndjson",
                   .headers = headers_of(settings),
                   .judge = judge_minding_clickhouse},
                  settings.connection),
        batch_bytes_(settings.batch_bytes) {}

  void add(Keyed<Alert> alert) override { rows_.add(alert); }
  void add(Keyed<Candle> candle) override { rows_.add(candle); }
  bool is_full() const override { return rows_.text().size() >= batch_bytes_; }

  void send(const TakeTurn& take_turn) override {
    for (std::string_view rest = rows_.text(); !rest.empty();) {
      const std::string_view body = rest.substr(0, end_of_row(rest, batch_bytes_ - 1));
      if (end_of_row(body, 0) == body.size()) {
        endpoint_.deliver(body, take_turn);
      } else if (!endpoint_.deliver_unless_too_large(body, take_turn)) {
        batch_bytes_ = std::min(batch_bytes_, body.size()) / 2;
        output::note(fmt::format("HTTP 413: batches are now of about {} bytes", batch_bytes_));
        continue;
      }
      rest.remove_prefix(body.size());
    }
    rows_.clear();
  }

 private:
  // Of the row that holds this byte, or else of the last.
  static std::size_t end_of_row(std::string_view rows, std::size_t offset) {
    return rows.find('\n', std::min(offset, rows.size() - 1)) + 1;
  }

  Endpoint endpoint_;
  std::size_t batch_bytes_;  // a batch ends with the row that reaches this
  KeyedRows rows_;
};

}  // namespace

Route open_http(const HttpSettings& settings) {
  const Url url(read_required_secret(settings.url));
  return {std::make_unique<HttpDestination>(url, settings), url.identity()};
}

}  // namespace tapeline::forward
