// An engine's name, settings and data directory, and all that can be seen of its work.
#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>

#include <tapeline/query.hpp>
#include <tapeline/tapeline.hpp>

#include "ipc/status.hpp"
#include "tests/recovery/rich_input.hpp"
#include "tests/tools/cli/process.hpp"

namespace tapeline::testing {

using Path = std::filesystem::path;

// Their grace is long, so nothing closes by the clock.
extern const std::string_view usual_settings;
// With another quantile, a changed window, a new interval and new views.
extern const std::string_view changed_settings;

// What a subscriber to each log has received.
struct Heard {
  std::vector<Alert> alerts;
  std::vector<Candle> candles;
};

struct Tables {
  std::vector<StoredTrade> trades;
  std::vector<Alert> alerts;
  std::vector<Candle> candles;
  std::vector<Threshold> thresholds;
  std::vector<Average> averages;
};

struct Work {
  Heard heard;
  Counts counts;
  Tables tables;
};

// These give the first difference, or no_fault. The order among shards is free.
enum class Stamps { ignored, compared };
std::string difference(Heard actual, Heard expected, Stamps stamps = Stamps::ignored);
std::string difference(Tables actual, Tables expected);
std::string difference(const Work& actual, const Work& expected);

class Site {
 public:
  explicit Site(std::size_t shards = 1, std::string_view settings = usual_settings);

  void configure(std::string_view settings) const { scratch_.write("settings.toml", settings); }
  std::string settings_path() const { return scratch_.path("settings.toml"); }
  const EngineName& name() const { return name_; }
  std::size_t shards() const { return shards_; }
  Path data() const { return scratch_.path("data"); }

  // With no engine, or after the last was killed or stopped.
  void start();
  void kill();
  // Returns the exit status.
  int stop();
  const Server& server() const { return *server_; }
  // Starts an engine after the shell's command, for a Command or for run().
  Words serve_command(const std::string& first = "true") const;

  Producer producer(const std::string& feed = "feed") const;
  template <class Result>
  Subscriber<Result> subscriber(const std::optional<Cursor>& from = Cursor{}) const {
    return Subscriber<Result>(
        {.engine = name_.str(), .from = from, .idle = Idle::sleep, .timeout = patience});
  }
  // Publishes the input from the feed's position up to `end`, and flushes.
  Counts feed(const Records& input, std::size_t end) const;

  // These need the engine.
  ipc::EngineStatus status() const;
  // All that the engine has published after these subscribers' places.
  Heard hear(Subscriber<Alert>& alerts, Subscriber<Candle>& candles) const;
  Heard hear_all() const;
  // Feeds the rest of the input, and stops the engine.
  Work finish(const Records& input);

  Tables tables() const;
  // A shard's files whose names start so, oldest first.
  std::vector<Path> files(std::string_view prefix, std::uint32_t shard = 0) const;
  std::map<Path, std::string> contents() const;

  // As a machine's crash does.
  void wipe_shared_memory() const;

  // A copy of the data directory and of the log in shared memory, for several trials from one crash.
  void save() const;
  void restore() const;

 private:
  ScratchDirectory scratch_;
  EngineName name_;
  std::size_t shards_;
  std::unique_ptr<Server> server_;
};

Work undisturbed_work(const Records& input, std::size_t shards = 1);

std::string read_file(const Path& path);
void overwrite(const Path& path, std::uint64_t offset, std::string_view bytes);

}  // namespace tapeline::testing
