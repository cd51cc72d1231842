// The commands, apart from the parsing of their arguments. Each returns its exit status.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <tapeline/options.hpp>

#include "engine/runtime/cores.hpp"
#include "feeders/kafka/options.hpp"
#include "feeders/publishing.hpp"
#include "tools/jobs/backtest.hpp"
#include "tools/jobs/query.hpp"
#include "tools/output/row_writer.hpp"

namespace tapeline::cli {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;  // or some input was rejected
inline constexpr int exit_usage = 2;

struct EngineArguments {
  std::string name = "default";
  EngineTimeout timeout;
};

struct ServeArguments {
  std::string name = "default";
  jobs::ViewArguments views;
  std::vector<runtime::Core> cores;
  Idle idle = Idle::adaptive;
  std::optional<std::string> group;  // empty for the process's own
  std::string data;                  // empty for the usual place
  bool ephemeral = false;
  bool quiet = false;
};
int serve(const ServeArguments& arguments);

struct FeedArguments {
  EngineArguments engine;
  std::string feed;
  jobs::FileArguments files;
  feeders::Pace pace;
  bool synthetic = false;
  std::optional<std::uint64_t> count;
  std::uint32_t assets = 200;
  std::uint64_t seed = 1;
  kafka::FeedOptions kafka;
};
int feed(const FeedArguments& arguments);
int feed_kafka(const FeedArguments& arguments);

struct WatchArguments {
  EngineArguments engine;
  jobs::ResultKind kind = jobs::ResultKind::alerts;
  std::optional<std::string> from;
  std::uint64_t count = UINT64_MAX;
  std::vector<std::string> assets;
  bool forming = false;
  Idle idle = Idle::sleep;
  output::Format format = output::default_format();
};
int watch(const WatchArguments& arguments);

struct RunArguments {
  jobs::FileArguments files;
  std::string data;  // in place of files
  jobs::ViewArguments views;
  jobs::ResultKind kind = jobs::ResultKind::alerts;
  output::Format format = output::default_format();
};
int run(const RunArguments& arguments);

struct QueryArguments : jobs::QueryArguments {
  output::Format format = output::default_format();
};
int query(const QueryArguments& arguments);

struct StatusArguments {
  std::string name = "default";
  output::Format format = output::default_format();
};
int status(const StatusArguments& arguments);

}  // namespace tapeline::cli
