#include "tools/forward/slack.hpp"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <tapeline/error.hpp>

#include "tools/forward/digest.hpp"
#include "tools/forward/endpoint.hpp"
#include "tools/output/values.hpp"

namespace tapeline::forward {
namespace {

constexpr std::size_t most_lines = 15;
// A section takes 3,000 characters. This leaves room for the last line.
constexpr std::size_t most_bytes = 2'900;

constexpr std::array errors_of_a_lost_webhook{"no_active_hooks", "no_service", "no_service_id"};

// Slack's errors come with a fitting status. A success that does not say `ok` is from something else.
Judgement judge(const Response& response) {
  const std::string said(absl::StripAsciiWhitespace(response.body));
  if (std::ranges::count(errors_of_a_lost_webhook, said) != 0)
    return {Verdict::refused, said + ": the webhook is disabled, removed or mistyped"};
  Judgement judgement = judge_by_status(response);
  if (judgement.verdict != Verdict::accepted || said == "ok") return judgement;
  return {Verdict::refused, said.empty() ? "Slack would have answered `ok`; check the URL" : ""};
}

std::string escaped(const std::string& text) {
  return absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

// The busiest assets, and a count of the rest.
std::string lines_of(const Digest& digest) {
  std::vector<const Tally*> tallies;
  for (const Tally& tally : digest.tallies()) tallies.push_back(&tally);
  std::ranges::stable_sort(tallies, std::greater{}, &Tally::count);
  tallies.resize(std::min(tallies.size(), most_lines));

  std::string text;
  std::uint64_t left_out = digest.count();
  for (const Tally* tally : tallies) {
    const std::string line = '\n' + escaped(tally->sentence());
    if (text.size() + line.size() > most_bytes) break;
    text += line;
    left_out -= tally->count;
  }
  if (left_out != 0) text += fmt::format("\nand {} more", output::with_commas(left_out));
  return text.substr(1);
}

// Slack finds links, mentions and formatting in `text`, so users' text goes only into a plain block.
std::string message_of(const Digest& digest) {
  const auto section = [](const std::string& text) {
    return fmt::format(R"({{"type":"section","text":{{"type":"plain_text","emoji":false,"text":{}}}}})",
                       json_string(text));
  };
  const std::string title = output::counted(digest.count(), "large trade") + ' ' + digest.period();
  return fmt::format(R"({{"text":{},"blocks":[{},{}],"unfurl_links":false,"unfurl_media":false}})",
                     json_string(title), section(title), section(lines_of(digest)));
}

class SlackDestination final : public Destination {
 public:
  SlackDestination(const Url& url, const ConnectionSettings& connection)
      : endpoint_(url, {.least_gap = std::chrono::seconds(1), .judge = judge}, connection) {}

  void add(Keyed<Alert> alert) override { digest_.add(alert); }
  void add(Keyed<Candle> /*candle*/) override { throw UsageError("slack takes only alerts"); }
  // One message sums up a backlog of any size.
  bool is_full() const override { return false; }

  void send(const TakeTurn& take_turn) override {
    endpoint_.deliver(message_of(digest_), take_turn);
    digest_ = {};
  }

 private:
  Endpoint endpoint_;
  Digest digest_;
};

}  // namespace

Route open_slack(const SlackSettings& settings) {
  const Url url(read_required_secret(settings.url));
  return {std::make_unique<SlackDestination>(url, settings.connection), url.identity()};
}

}  // namespace tapeline::forward
