// `query`: asks a running engine, or reads a data directory.
#pragma once

#include <string>

#include <absl/functional/function_ref.h>

#include "ipc/remote_query.hpp"
#include "tools/jobs/attendant.hpp"

namespace tapeline::jobs {

struct QueryArguments {
  std::string name = "default";
  std::string data;  // in place of the engine
  ipc::QueryKind kind = ipc::QueryKind::trades;
  Query query;
};

// `Result` is the kind's.
template <class Result>
void query(const QueryArguments& arguments, const Attendant& attendant,
           absl::FunctionRef<void(const Result&)> emit);

// As in a file, and in UTC unless it says otherwise. Throws UsageError.
std::int64_t parse_time_ns(const std::string& text);

}  // namespace tapeline::jobs
