// ClickHouse may send its status before a query ends, so a 200 can carry an error.
#pragma once

#include "tools/forward/endpoint.hpp"

namespace tapeline::forward {

// By status, unless what began as a success holds such an error, or a 5xx holds one that is known to last.
Judgement judge_minding_clickhouse(const Response& response);

}  // namespace tapeline::forward
