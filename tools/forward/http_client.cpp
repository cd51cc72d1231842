#include "tools/forward/http_client.hpp"

#include <unistd.h>

#include <array>
#include <optional>
#include <system_error>
#include <utility>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "tools/forward/curl_library.hpp"

namespace tapeline::forward {
namespace {

constexpr std::size_t kept_end_bytes = 32 << 10;
constexpr std::chrono::seconds longest_connect{10};
// An answer that trickles never stalls, so a whole request has a limit too.
constexpr int stall_timeouts_per_request = 10;

long milliseconds_in(std::chrono::nanoseconds duration) {
  return std::chrono::ceil<std::chrono::milliseconds>(duration).count();
}

// Both ends, since an error may come after any amount of output.
std::size_t keep_body(char* bytes, std::size_t /*one*/, std::size_t size, void* body) {
  std::string& kept = *static_cast<std::string*>(body);
  kept.append(bytes, size);
  if (kept.size() > 2 * kept_end_bytes) kept.erase(kept_end_bytes, kept.size() - 2 * kept_end_bytes);
  return size;
}

bool is_hopeless(CURLcode code) {
  return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
         code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_URL_MALFORMAT;
}

void check(CURLMcode code) {
  if (code != CURLM_OK) throw Error(fmt::format("libcurl failed: {}", curl().curl_multi_strerror(code)));
}

}  // namespace

class HttpClient::Impl {
 public:
  Impl(const std::string& url, const std::vector<std::string>& headers, const ConnectionSettings& settings)
      : stall_timeout_(settings.stall_timeout) {
    for (const std::string& header : headers) {
      if (curl().curl_slist_append(headers_.get(), header.c_str()) == nullptr) throw std::bad_alloc();
    }
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_USERAGENT, "tapeline");
    set(CURLOPT_ERRORBUFFER, failure_.data());
    set(CURLOPT_WRITEFUNCTION, &keep_body);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT, 1L);  // or giving up would wait for a name to be resolved
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_CONNECTTIMEOUT_MS, milliseconds_in(longest_connect));
    set(CURLOPT_TIMEOUT_MS, stall_timeouts_per_request * milliseconds_in(stall_timeout_));
    if (!settings.ca_file.empty()) {
      // Now, and not at the first result, which may be hours away.
      if (access(settings.ca_file.c_str(), R_OK) != 0)
        throw UsageError("cannot read the file that --ca-file names: " +
                         std::generic_category().message(errno));
      set(CURLOPT_CAINFO, settings.ca_file.c_str());
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
  }

  Response post(std::string_view body, const TakeTurn& take_turn) {
    Response response;
    failure_.front() = '\0';
    set(CURLOPT_WRITEDATA, &response.body);
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    set(CURLOPT_POSTFIELDS, body.data());

    const std::optional<CURLcode> code = transfer(take_turn);
    response.headers = headers_received();
    const long status = info<long>(CURLINFO_RESPONSE_CODE);
    // A refusal stands even if the server then hung up. A success must be whole, or an error may be cut off.
    if (code == CURLE_OK || status >= 300) {
      response.status = status;
      response.retry_after = std::chrono::seconds(info<curl_off_t>(CURLINFO_RETRY_AFTER));
    } else if (code) {
      response.failure = failure_.front() != '\0' ? failure_.data() : curl().curl_easy_strerror(*code);
      response.is_hopeless = is_hopeless(*code);
    } else {
      response.has_stalled = true;
    }
    return response;
  }

 private:
  // Nothing if it stalled. libcurl's own test for that averages over seconds, and sees a signal as late.
  std::optional<CURLcode> transfer(const TakeTurn& take_turn) {
    check(curl().curl_multi_add_handle(multi_.get(), easy_.get()));
    const absl::Cleanup remove = [&] { curl().curl_multi_remove_handle(multi_.get(), easy_.get()); };
    Clock::time_point moved_at = Clock::now();
    for (std::size_t moved_bytes = 0; Clock::now() - moved_at < stall_timeout_; take_turn()) {
      int count = 0;
      check(curl().curl_multi_perform(multi_.get(), &count));
      if (const CURLMsg* done = curl().curl_multi_info_read(multi_.get(), &count)) return done->data.result;
      const std::size_t bytes =
          info<curl_off_t>(CURLINFO_SIZE_UPLOAD_T) + info<curl_off_t>(CURLINFO_SIZE_DOWNLOAD_T);
      if (std::exchange(moved_bytes, bytes) != bytes) moved_at = Clock::now();
      check(curl().curl_multi_poll(multi_.get(), nullptr, 0, turn_length.count(), nullptr));
    }
    return std::nullopt;
  }

  std::map<std::string, std::string> headers_received() const {
    std::map<std::string, std::string> headers;
    curl_header* header = nullptr;
    while ((header = curl().curl_easy_nextheader(easy_.get(), CURLH_HEADER | CURLH_TRAILER, -1, header)))
      headers[absl::AsciiStrToLower(header->name)] = header->value;
    return headers;
  }

  template <class Value>
  void set(CURLoption option, Value value) {
    const CURLcode code = curl().curl_easy_setopt(easy_.get(), option, value);
    if (code != CURLE_OK) throw Error(fmt::format("libcurl failed: {}", curl().curl_easy_strerror(code)));
  }

  template <class Value>
  Value info(CURLINFO what) const {
    Value value{};
    curl().curl_easy_getinfo(easy_.get(), what, &value);
    return value;
  }

  std::chrono::nanoseconds stall_timeout_;
  std::array<char, CURL_ERROR_SIZE> failure_{};
  // Without this one, a large body would wait for the server's leave to be sent.
  CurlOwner<curl_slist, void> headers_ =
      own(curl().curl_slist_append(nullptr, "Expect:"), curl().curl_slist_free_all);
  CurlOwner<CURL, void> easy_ = own(curl().curl_easy_init(), curl().curl_easy_cleanup);
  CurlOwner<CURLM, CURLMcode> multi_ = own(curl().curl_multi_init(), curl().curl_multi_cleanup);
};

HttpClient::HttpClient(const std::string& url, const std::vector<std::string>& headers,
                       const ConnectionSettings& settings)
    : impl_(std::make_unique<Impl>(url, headers, settings)) {}

HttpClient::~HttpClient() = default;

Response HttpClient::post(std::string_view body, const TakeTurn& take_turn) {
  return impl_->post(body, take_turn);
}

}  // namespace tapeline::forward
