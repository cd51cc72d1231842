// Batches of results, POSTed as JSON Lines.
#pragma once

#include "tools/forward/http_client.hpp"
#include "tools/forward/route.hpp"
#include "tools/forward/secrets.hpp"

namespace tapeline::forward {

struct HttpSettings {
  SecretSource url{"--url", "TAPELINE_HTTP_URL"};
  std::vector<std::string> headers;
  SecretSource more_headers{"--header", "TAPELINE_HTTP_HEADERS"};  // one a line
  std::size_t batch_bytes = 1'000'000;                             // within nginx's default limit
  ConnectionSettings connection;
};

Route open_http(const HttpSettings& settings);

}  // namespace tapeline::forward
