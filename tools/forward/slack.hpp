// Digests of alerts, to a Slack incoming webhook.
#pragma once

#include "tools/forward/http_client.hpp"
#include "tools/forward/route.hpp"
#include "tools/forward/secrets.hpp"

namespace tapeline::forward {

struct SlackSettings {
  SecretSource url{"--url", "TAPELINE_SLACK_URL"};
  ConnectionSettings connection;
};

Route open_slack(const SlackSettings& settings);

}  // namespace tapeline::forward
