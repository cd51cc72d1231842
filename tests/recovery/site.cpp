#include "tests/recovery/site.hpp"

#include <csignal>

#include <fmt/format.h>

#include "engine/runtime/cores.hpp"
#include "engine/store/directory.hpp"
#include "engine/store/query/stored_data.hpp"
#include "tests/support/clients.hpp"

namespace tapeline::testing {

namespace fs = std::filesystem;

const std::string_view usual_settings = R"(
outliers.large = {quantile = 0.9, days = 3}
outliers.wide = {quantile = 0.6, days = 2, field = "notional", tz = "Asia/Tokyo"}
candles.usual = {intervals = ["1m", "1h", "1d"], grace = "1h", lateness = "6h"}
averages.plain = {last = 20}
averages.weighted = {last = 300, weighted = true}
)";

const std::string_view changed_settings = R"(
outliers.large = {quantile = 0.8, days = 3}
outliers.wide = {quantile = 0.6, days = 4, field = "notional", tz = "Asia/Tokyo"}
candles.usual = {intervals = ["1m", "15m", "1d"], grace = "1h", lateness = "6h"}
candles.new_york = {intervals = ["1d", "1w", "1mo"], tz = "America/New_York", grace = "1h"}
averages.plain = {last = 20}
averages.sizes = {last = 50, field = "amount"}
)";

namespace {

template <class Row>
std::string describe_row(const std::vector<Row>& rows, std::size_t index) {
  if (index == rows.size()) return "the end";
  const Row& row = rows[index];
  std::string text = row.asset.str();
  if constexpr (requires { row.view; }) text += " in " + row.view.str();
  if constexpr (requires { row.seq; }) text += fmt::format(", shard {}, seq {}", row.shard, row.seq);
  if constexpr (requires { row.time_ns; }) text += fmt::format(", at {}", row.time_ns);
  if constexpr (requires { row.revision; }) {
    text += fmt::format(", {} from {}, revision {}, volume {}", row.interval.view(), row.start_ns,
                        row.revision, row.volume);
  }
  return text;
}

template <class Row>
std::string compare(std::string_view what, const std::vector<Row>& actual, const std::vector<Row>& expected) {
  if (expected.empty()) return fmt::format("no {} are expected, which proves nothing\n", what);
  if (actual == expected) return no_fault;
  const std::size_t index = std::ranges::mismatch(actual, expected).in1 - actual.begin();
  return fmt::format("{} {} for {}; number {} is ({}) for ({})\n", actual.size(), what, expected.size(),
                     index, describe_row(actual, index), describe_row(expected, index));
}

void drop_stamps(std::vector<Alert>& alerts) {
  for (Alert& alert : alerts) alert.published_at_ns = alert.detected_at_ns = 0;
}

template <class Result>
void sort_by_shard(std::vector<Result>& results) {
  std::ranges::stable_sort(results, {}, &Result::shard);
}

template <class Result>
std::vector<Result> stored(const store::StoredData& data) {
  std::vector<Result> rows;
  store::answer<Result>(data.shards(), {}, [&](const Result& row) {
    rows.push_back(row);
    return true;
  });
  return rows;
}

template <class Result>
std::vector<Result> stored(const Path& directory) {
  return stored<Result>({directory, store::need_for<Result>, [](const std::string& /*warning*/) {}});
}

template <class Result>
std::vector<Result> hear_through(Subscriber<Result>& subscriber, const ipc::EngineStatus& status,
                                 std::uint64_t ipc::ShardStatus::*last_seq) {
  Cursor end{status.epoch};
  for (const ipc::ShardStatus& shard : status.shards) end.seq.push_back(shard.*last_seq);
  std::vector<Result> results;
  const bool has_all = eventually([&] {
    while (const auto result = subscriber.wait({})) results.push_back(*result);
    return subscriber.cursor() == end;
  });
  if (!has_all)
    throw Error("a subscriber is at " + subscriber.cursor().to_string() + ", not " + end.to_string());
  if (subscriber.missed() != 0) throw Error("a subscriber has missed results");
  return results;
}

}  // namespace

std::string difference(Heard actual, Heard expected, Stamps stamps) {
  for (Heard* heard : {&actual, &expected}) {
    if (stamps == Stamps::ignored) drop_stamps(heard->alerts);
    sort_by_shard(heard->alerts);
    sort_by_shard(heard->candles);
  }
  return compare("alerts", actual.alerts, expected.alerts) +
         compare("candles", actual.candles, expected.candles);
}

std::string difference(Tables actual, Tables expected) {
  drop_stamps(actual.alerts);
  drop_stamps(expected.alerts);
  return compare("stored trades", actual.trades, expected.trades) +
         compare("stored alerts", actual.alerts, expected.alerts) +
         compare("stored candles", actual.candles, expected.candles) +
         compare("thresholds", actual.thresholds, expected.thresholds) +
         compare("averages", actual.averages, expected.averages);
}

std::string difference(const Work& actual, const Work& expected) {
  std::string text = difference(actual.heard, expected.heard) + difference(actual.tables, expected.tables);
  if (actual.counts == expected.counts) return text;
  return text + fmt::format("the counts are {} for {}\n", fmt::join(actual.counts.by_outcome, " "),
                            fmt::join(expected.counts.by_outcome, " "));
}

Site::Site(std::size_t shards, std::string_view settings) : shards_(shards) { configure(settings); }

void Site::start() {
  server_ = std::make_unique<Server>(name_, Words{"--data", data(), "--config", settings_path()}, shards_);
}

void Site::kill() { server_->end_with(SIGKILL); }

int Site::stop() { return server_->end_with(SIGTERM); }

Words Site::serve_command(const std::string& first) const {
  const std::vector cores(shards_, runtime::allowed_cores().back());
  Words words =
      tapeline(fmt::format("serve --idle sleep --name {} --cores {}", name_.str(), fmt::join(cores, ",")),
               {"--data", data(), "--config", settings_path()});
  words.insert(words.begin(), {"sh", "-c", first + R"( && exec "$@")", "sh"});
  return words;
}

Producer Site::producer(const std::string& feed) const { return Producer({name_.str(), feed, patience}); }

Counts Site::feed(const Records& input, std::size_t end) const {
  Producer resumed = producer();
  publish_part(resumed, input, resumed.resume_position(), end);
  return resumed.flush();
}

ipc::EngineStatus Site::status() const {
  ipc::EngineStatus status;
  // On a busy machine an engine can be stalled for a moment.
  if (!eventually([&] { return (status = ipc::fetch_status(name_.str())).state == EngineState::running; }))
    throw Error("the engine gives no status");
  return status;
}

Heard Site::hear(Subscriber<Alert>& alerts, Subscriber<Candle>& candles) const {
  const ipc::EngineStatus now = status();
  return {hear_through(alerts, now, &ipc::ShardStatus::alerts),
          hear_through(candles, now, &ipc::ShardStatus::candles)};
}

Heard Site::hear_all() const {
  auto alerts = subscriber<Alert>();
  auto candles = subscriber<Candle>();
  return hear(alerts, candles);
}

Work Site::finish(const Records& input) {
  feed(input, input.size());
  Work work{hear_all(), status().counts()};
  if (stop() != 0) throw Error("the engine did not stop well: " + server_->errors());
  work.tables = tables();
  return work;
}

Tables Site::tables() const {
  return {stored<StoredTrade>(data()), stored<Alert>(data()), stored<Candle>(data()),
          stored<Threshold>(data()), stored<Average>(data())};
}

std::vector<Path> Site::files(std::string_view prefix, std::uint32_t shard) const {
  std::vector<Path> paths;
  for (const Path& path : fs::directory_iterator(store::shard_folder(data(), shard))) {
    if (path.filename().string().starts_with(prefix) && !path.has_extension()) paths.push_back(path);
  }
  std::ranges::sort(paths);
  return paths;
}

std::map<Path, std::string> Site::contents() const {
  std::map<Path, std::string> contents;
  for (const auto& file : fs::recursive_directory_iterator(data()))
    contents[file] = file.is_directory() ? "" : read_file(file);
  return contents;
}

void Site::wipe_shared_memory() const {
  for (const std::string& path : name_.files()) fs::remove(path);
}

void Site::save() const {
  fs::copy(data(), scratch_.path("saved"), fs::copy_options::recursive);
  fs::create_directory(scratch_.path("logs"));
  for (const std::string& path : shared_files("tapeline." + name_.str() + ".log."))
    fs::copy(path, scratch_.path("logs"));
}

void Site::restore() const {
  wipe_shared_memory();
  fs::remove_all(data());
  fs::copy(scratch_.path("saved"), data(), fs::copy_options::recursive);
  for (const auto& log : fs::directory_iterator(scratch_.path("logs"))) fs::copy(log, "/dev/shm");
}

Work undisturbed_work(const Records& input, std::size_t shards) {
  Site site(shards);
  site.start();
  return site.finish(input);
}

std::string read_file(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void overwrite(const Path& path, std::uint64_t offset, std::string_view bytes) {
  std::fstream(path, std::ios::binary | std::ios::in | std::ios::out)
          .seekp(static_cast<std::streamoff>(offset))
      << bytes;
}

}  // namespace tapeline::testing
