#include "tools/forward/pagerduty.hpp"

#include <sys/utsname.h>

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <tapeline/error.hpp>

#include "ipc/layout.hpp"
#include "tools/forward/digest.hpp"
#include "tools/forward/endpoint.hpp"
#include "tools/forward/keyed_rows.hpp"

namespace tapeline::forward {
namespace {

constexpr const char* usual_url = "https://events.pagerduty.com/v2/enqueue";
// A key may make about 120 calls a minute.
constexpr std::chrono::milliseconds least_gap{600};
constexpr std::size_t key_bytes = 32;
constexpr std::size_t max_summary_bytes = 1024;
constexpr std::size_t max_dedup_key_bytes = 255;
constexpr std::string_view dedup_prefix = "tapeline/";

Judgement judge(const Response& response) {
  if (response.status / 100 != 2 || response.status == 202) return judge_by_status(response);
  return {Verdict::refused, "PagerDuty would have answered 202; check the URL"};
}

std::string host_name() {
  utsname host{};
  uname(&host);
  return host.nodename;
}

void check_key(const std::string& key) {
  const auto is_plain = [](char byte) { return absl::ascii_isalnum(byte) || byte == '-' || byte == '_'; };
  if (!std::ranges::all_of(key, is_plain))
    throw UsageError("give PagerDuty's integration key alone, with no quotes, spaces, NAME= or comment");
  if (key.size() != key_bytes) {
    throw UsageError(
        fmt::format("a PagerDuty integration key has {} characters, and this has {}", key_bytes, key.size()));
  }
}

constexpr std::size_t hash_suffix_bytes = 17;

// Escapes could pass the length limit, so a hash keeps apart the keys that would then look alike.
std::string without_controls(const std::string& key) {
  std::string shown = key;
  for (std::size_t at = 0; at < key.size(); ++at) {
    if (absl::ascii_iscntrl(key[at])) shown[at] = '?';
    if (key[at] == '\xC2' && (key[at + 1] & 0xE0) == 0x80) shown.replace(at, 2, "??");  // U+0080 to U+009F
  }
  return shown == key ? key : fmt::format("{}#{:016x}", shown, ipc::hash_of(key));
}

// An asset's name may hold a slash, so the view's must not.
std::string dedup_key_of(const Alert& alert) {
  static_assert(dedup_prefix.size() + 3 * max_name_bytes + 1 + max_asset_bytes + hash_suffix_bytes <=
                max_dedup_key_bytes);
  const std::string view(std::string_view{alert.view});
  return without_controls(fmt::format("{}{}/{}", dedup_prefix,
                                      absl::StrReplaceAll(view, {{"%", "%25"}, {"/", "%2F"}}),
                                      std::string_view{alert.asset}));
}

std::string summary_of(const Tally& tally) {
  const std::string text = tally.sentence();
  std::size_t end = std::min(text.size(), max_summary_bytes);
  while ((text[end] & 0xC0) == 0x80) --end;  // not within a character
  return text.substr(0, end);
}

class PagerDutyDestination final : public Destination {
 public:
  PagerDutyDestination(const Url& url, const std::string& key, const PagerDutySettings& settings)
      : endpoint_(url, {.secret_in_body = key, .least_gap = least_gap, .judge = judge}, settings.connection),
        key_(key),
        severity_(severity_names.at(static_cast<std::size_t>(settings.severity))) {}

  void add(Keyed<Alert> alert) override { digest_.add(alert); }
  void add(Keyed<Candle> /*candle*/) override { throw UsageError("pagerduty takes only alerts"); }
  bool is_full() const override { return digest_.is_full(); }

  void send(const TakeTurn& take_turn) override {
    for (const Tally& tally : digest_.tallies()) endpoint_.deliver(event_of(tally), take_turn);
    digest_ = {};
  }

 private:
  std::string event_of(const Tally& tally) const {
    const Alert& alert = tally.largest;
    KeyedRows rows;
    return fmt::format(
        R"({{"routing_key":{},"event_action":"trigger","dedup_key":{},"client":"tapeline","payload":{{)"
        R"("summary":{},"source":{},"severity":"{}","timestamp":"{}","component":{},"class":{},)"
        R"("custom_details":{{"alerts":{},"largest":{}}}}}}})",
        json_string(key_), json_string(dedup_key_of(alert)), json_string(summary_of(tally)),
        json_string(source_), severity_, time_text(alert.time_ns), json_string(alert.asset),
        json_string(alert.view), tally.count, rows.add(Keyed<Alert>{tally.epoch, alert}));
  }

  Endpoint endpoint_;
  std::string key_;
  std::string severity_;
  std::string source_ = host_name();
  Digest digest_;
};

}  // namespace

Route open_pagerduty(const PagerDutySettings& settings) {
  const std::string key = read_required_secret(settings.key);
  check_key(key);
  const Url url(read_secret(settings.url).value_or(usual_url));
  return {std::make_unique<PagerDutyDestination>(url, key, settings), url.identity() + ' ' + key};
}

}  // namespace tapeline::forward
