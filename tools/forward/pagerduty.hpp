// Alerts as triggers of PagerDuty's Events API v2, with a dedup_key for each asset and view.
#pragma once

#include <array>

#include "tools/forward/http_client.hpp"
#include "tools/forward/route.hpp"
#include "tools/forward/secrets.hpp"

namespace tapeline::forward {

enum class Severity { critical, error, warning, info };
inline constexpr std::array severity_names{"critical", "error", "warning", "info"};

struct PagerDutySettings {
  SecretSource key{"--key", "TAPELINE_PAGERDUTY_KEY"};
  SecretSource url{"--url", "TAPELINE_PAGERDUTY_URL"};  // without one, PagerDuty's own
  Severity severity = Severity::warning;
  ConnectionSettings connection;
};

Route open_pagerduty(const PagerDutySettings& settings);

}  // namespace tapeline::forward
