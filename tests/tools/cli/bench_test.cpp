// `bench`: its options, and what it leaves behind. Nothing here depends on how fast it runs.
#include <csignal>
#include <fstream>
#include <sstream>

#include "engine/runtime/cores.hpp"
#include "tests/tools/cli/expect_run.hpp"

namespace tapeline::testing {
namespace {

bool can_time_latency() { return runtime::allowed_cores().size() >= 2; }

struct Report {
  Rows rows;
  std::string errors;
};

Report bench(const std::string& line, const Words& more = {}) {
  const Finished finished = run(tapeline("bench " + line + " --history 20000 --seconds 0.1", more));
  INFO(line << ": " << finished.errors);
  REQUIRE(finished.status == 0);
  return {rows_of_json_lines(finished.output), finished.errors};
}

// A benchmark that is measuring, and would go on for minutes.
struct LongBench {
  explicit LongBench(const std::string& line)
      : command(tapeline("bench " + line + " --history 20000 --seconds 600 --data", {data.path("")})) {
    command.wait_for_note("measuring");
    std::ifstream list("/proc/" + std::to_string(command.id()) + "/task/" + std::to_string(command.id()) +
                       "/children");
    children.assign(std::istream_iterator<pid_t>(list), {});
    engine = std::filesystem::directory_iterator(data.path(""))->path().filename();
    engine.at(engine.find('-')) = '.';
    REQUIRE_FALSE(shared_files(engine).empty());
  }

  void check_nothing_is_left() const {
    CHECK(shared_files(engine).empty());
    CHECK(std::filesystem::is_empty(data.path("")));
    for (const pid_t child : children) CHECK_FALSE(std::filesystem::exists("/proc/" + std::to_string(child)));
  }

  ScratchDirectory data;
  Command command;
  std::vector<pid_t> children;  // oldest first; empty on a kernel that does not list them
  std::string engine;           // as in /dev/shm
};

TEST_CASE("throughput is measured with several producers, subscribers and shards, and any shape of load") {
  const std::string core = std::to_string(runtime::allowed_cores().back());
  const Report report = bench(
      "throughput --ephemeral --rate 1e5 --burst 10 --producers 3 --subscribers 2 --idle sleep "
      "--user-id-bytes 128 --trade-ids --late 0.1 --cores " +
      core + "," + core);
  check_rows(report.rows, rows_of_json_array(R"([{"shards": 2, "producers": 3, "subscribers": 2,
                                                  "cores_shared": true, "missed_alerts": 0}])"));
  CHECK(number(report.rows.at(0), "trades_per_second") > 0);
  CHECK(number(report.rows.at(0), "engine_loaded_bytes") > 0);
  CHECK_THAT(report.errors, ContainsSubstring("cores are shared"));
}

TEST_CASE("the views' settings reach the benchmark's engine") {
  const Row lowest =
      bench("throughput --ephemeral --quantile 0.000001 --interval 1m,1h --last 5 --weighted").rows.at(0);
  CHECK(number(lowest, "alerts") > 0.9 * number(lowest, "trades"));
  const ScratchDirectory directory;
  const std::string config = directory.write("a.toml", "[outliers.never]\nmin_trades = 1000000000");
  CHECK(number(bench("throughput --ephemeral --min-days 2", {"--config", config}).rows.at(0), "alerts") == 0);
}

TEST_CASE("with storage, every producer's trades are still there after the restarts") {
  const ScratchDirectory data;
  const Row row =
      bench("throughput --rate 1e5 --producers 2 --subscribers 1", {"--data", data.path("")}).rows.at(0);
  CHECK(number(row, "stored_bytes") > 0);
  CHECK(number(row, "restart_seconds") > 0);
  CHECK(std::filesystem::is_empty(data.path("")));
}

TEST_CASE("latency is reported beside the floor, plotted, and written for HdrHistogram") {
  if (!can_time_latency()) return;
  const ScratchDirectory directory;
  const Row row = bench("latency --ephemeral --rate 2e5 --burst 50 --late 0.5 --producers 2 --subscribers 2",
                        {"--svg", directory.path("a.svg"), "--hgrm", directory.path("a.hgrm")})
                      .rows.at(0);
  CHECK(number(row, "floor.samples") > number(row, "to_subscriber.samples"));
  CHECK(number(row, "to_detection.samples") == number(row, "to_subscriber.samples"));
  CHECK_THAT(directory.read("a.svg"), ContainsSubstring("bursts of 50"));
  CHECK_THAT(directory.read("a.hgrm"), ContainsSubstring(" " + row.at("to_subscriber.samples") + "]"));
}

TEST_CASE("a sweep has a row for each rate, and times every alert, even of a late trade") {
  if (!can_time_latency()) return;
  const Rows rows =
      bench("latency --ephemeral --sweep 1e5,2e5 --assets 1 --late 0.5 --quantile 0.000001").rows;
  check_rows(rows, rows_of_json_array(R"([{"rate": 100000}, {"rate": 200000}])"));
  for (const Row& row : rows)
    CHECK(number(row, "to_subscriber.samples") > 0.99 * number(row, "floor.samples"));
}

TEST_CASE("a trade after a silence is timed, with no floor") {
  if (!can_time_latency()) return;
  const Rows rows = bench("latency --ephemeral --after-silence").rows;
  check_rows(rows, rows_of_json_array(R"([{"floor": null, "trades": 1}])"));
  CHECK(number(rows.at(0), "to_subscriber.samples") == 1);
}

TEST_CASE("a benchmark that cannot work is refused before it starts") {
  const ScratchDirectory directory;
  const std::string file = directory.path("out");
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"throughput --producers 0", "--producers"},
      {"throughput --producers 3 --assets 2", "--assets"},
      {"throughput --burst 10", "--rate"},
      {"throughput --late 1.5", "--late"},
      {"throughput --user-id-bytes 129", "--user-id-bytes"},
      {"throughput --shards 2 --cores 0", "--shards"},
      {"throughput --cores 4000000000", "is not allowed"},
      {"throughput --quantile 99", "--quantile"},
      {"throughput --sweep", "--sweep"},
      {"latency --subscribers 0", "--subscribers"},
      {"latency --rate 1000 --burst 101", "at least 1010"},
      {"latency --sweep --rate 1e6", "--rate"},
      {"latency --sweep 2e5,1e5", "above the one before"},
      {"latency --sweep 1e5,fast", "'fast'"},
      {"latency --sweep --hgrm " + file, "--hgrm"},
      {"latency --after-silence --burst 2", "--burst"},
      {"latency --svg " + file + "/a.svg", "cannot write"},
      {"latency --hgrm " + directory.path(""), "cannot write"},
      {"latency --svg " + file + " --hgrm " + file, "the same file"},
      {"latency --config " + directory.write("a.toml", "[averages.only]"), "no outlier view"},
  };
  for (const auto& [line, cause] : mistakes) {
    CAPTURE(line);
    const Finished finished = run(tapeline("bench " + line));
    CHECK(finished.status == 2);
    CHECK_THAT(finished.errors, ContainsSubstring(cause) && !ContainsSubstring("loading"));
  }
  CHECK_FALSE(std::filesystem::exists(file));
}

TEST_CASE("a benchmark that is interrupted leaves nothing behind") {
  const std::string kind = GENERATE("throughput", "latency");
  if (kind == "latency" && !can_time_latency()) return;
  LongBench running(kind + " --rate 1e5 --producers 2 --subscribers 2");
  CHECK(running.command.end_with(SIGINT) == 1);
  CHECK_THAT(running.command.errors(), ContainsSubstring("interrupted"));
  running.check_nothing_is_left();
}

TEST_CASE("a benchmark ends, says why and leaves nothing behind when one of its processes is killed") {
  const std::vector<std::string> names{"the engine", "producer 2", "subscriber 1"};
  const std::size_t victim = GENERATE(0, 1, 2);
  LongBench running("throughput --rate 1e5 --producers 2 --subscribers 1");
  if (running.children.empty()) return;
  kill(running.children.at(victim), SIGKILL);
  CHECK(running.command.finish() == 1);
  CHECK_THAT(running.command.errors(), ContainsSubstring(names.at(victim) + " has ended"));
  running.check_nothing_is_left();
}

TEST_CASE("the program has the probes that tracers attach to") {
  std::ostringstream program;
  program << std::ifstream(tapeline("").front()).rdbuf();
  const std::string bytes = program.str();
  for (const char* name : {"batch_start", "lone_trade", "detection", "publication"}) {
    CAPTURE(name);
    CHECK(bytes.find(std::string("tapeline") + '\0' + name + '\0') != std::string::npos);
  }
}

}  // namespace
}  // namespace tapeline::testing
