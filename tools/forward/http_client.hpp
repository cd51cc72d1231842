// One POST at a time to one URL, on a connection that is kept open.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tools/forward/backoff.hpp"

namespace tapeline::forward {

struct ConnectionSettings {
  std::string ca_file;  // in place of the system's authorities
  std::chrono::nanoseconds stall_timeout = std::chrono::seconds(30);
};

// Any text in it may hold a secret.
struct Response {
  long status = 0;  // 0 if there was no whole answer
  bool has_stalled = false;
  std::string failure;       // why not, in libcurl's words
  bool is_hopeless = false;  // the failure will not pass, as with a certificate that cannot be trusted
  std::map<std::string, std::string> headers;  // by their names in lower case
  std::string body;                            // only its start and its end, if it is long
  std::chrono::seconds retry_after{};
};

class HttpClient {
 public:
  // Each header is "Name: value".
  HttpClient(const std::string& url, const std::vector<std::string>& headers,
             const ConnectionSettings& settings);
  ~HttpClient();

  Response post(std::string_view body, const TakeTurn& take_turn);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tapeline::forward
