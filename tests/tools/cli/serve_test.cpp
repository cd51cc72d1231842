// Starting and stopping: `serve`, and the commands that start an engine of their own.
#include <grp.h>
#include <sys/stat.h>

#include <csignal>
#include <iostream>

#include "engine/runtime/cores.hpp"
#include "ipc/layout.hpp"
#include "ipc/segment.hpp"
#include "tests/support/clients.hpp"
#include "tests/tools/cli/expect_run.hpp"

namespace tapeline::testing {
namespace {

void check_fails(const Words& command, int status, const std::string& cause) {
  const Finished finished = run(command);
  CHECK(finished.status == status);
  CHECK_THAT(finished.errors, ContainsSubstring(cause));
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Runs the words that follow with a /dev/shm of their own.
Words with_private_shared_memory(const std::string& size) {
  return {"unshare",
          "--user",
          "--map-root-user",
          "--mount",
          "sh",
          "-c",
          "mount -t tmpfs -o size=" + size + R"( tmpfs /dev/shm && exec "$0" "$@")"};
}

TEST_CASE("a signal stops the engine cleanly, and nothing is left in shared memory") {
  const EngineName name;
  Server server(name, {}, 2);
  CHECK(run(tapeline("feed --synthetic --count 1000 --name " + name.str())).status == 0);
  CHECK(server.end_with(GENERATE(SIGINT, SIGTERM)) == 0);
  CHECK(server.output().empty());
  CHECK(name.files().empty());
}

TEST_CASE("a second engine under one name is refused, even while the first is paused, and does it no harm") {
  const EngineName name;
  Server server(name);
  server.pause();
  check_fails(tapeline("serve --ephemeral --name " + name.str()), 1, "already running");
  server.resume();
  CHECK(run(tapeline("feed --synthetic --count 10 --name " + name.str())).status == 0);
}

TEST_CASE("a core that is not allowed, or a wrong configuration, is refused before anything is made") {
  const EngineName name;
  const ScratchDirectory directory;
  const Words serve = tapeline("serve --ephemeral --name " + name.str());
  const std::string core = std::to_string(runtime::allowed_cores().back() + 1);
  check_fails(serve + Words{"--cores", core}, 2, "core " + core + " is not allowed");
  check_fails(serve + Words{"--cores", "4000000000"}, 2, "is not allowed");
  check_fails(serve + Words{"--config", directory.write("a.toml", "\nfast = true")}, 2,
              "a.toml:2: unknown key");
  check_fails(serve + Words{"--group", "no-such-group"}, 2, "no-such-group");
  CHECK(name.files().empty());
}

TEST_CASE("every client names both versions when the engine's layout is another") {
  const EngineName name;
  const Server server(name);
  const auto segment =
      ipc::Segment::open(ipc::engine_segment_name(name.str()), ipc::Segment::Mode::read_write);
  ipc::EngineLayout::header(segment.value().data()).signature.version = 999;
  for (const std::string command : {"status", "watch alerts", "feed --synthetic"}) {
    check_fails(tapeline(command + " --name " + name.str()), 1,
                "layout version 999 and this program uses version " + std::to_string(ipc::layout_version));
  }
}

TEST_CASE("with no engine, a client that may not wait fails and says how to start one") {
  const EngineName name;
  for (const std::string command :
       {"status", "watch alerts --timeout 10ms", "feed --synthetic --timeout 10ms"}) {
    check_fails(tapeline(command + " --name " + name.str()), 1, "tapeline serve --name " + name.str());
  }
}

// Runs what follows with that command's private /dev/shm.
Words inside_of(const Command& command) {
  return {"nsenter", "--user", "--mount", "--preserve-credentials", "--target", std::to_string(command.id())};
}

TEST_CASE("a full /dev/shm is named as the cause, and an engine that has no room for a feed goes on") {
  if (run(with_private_shared_memory("1m") + Words{"true"}).status != 0) {
    std::cout << "skipped: a private /dev/shm is not permitted here\n";
    return;
  }
  const EngineName name;
  const Words serve = tapeline("serve --ephemeral --idle sleep --name " + name.str());
  check_fails(with_private_shared_memory("1m") + serve, 1, "/dev/shm is full");

  const std::size_t room = ipc::EngineLayout::bytes(1) + ipc::FeedLayout::bytes(1) / 2;
  Command server(with_private_shared_memory(std::to_string(room)) + serve);
  server.wait_for_note(" ready");
  const Words inside = inside_of(server);
  check_fails(inside + tapeline("feed --synthetic --name " + name.str()), 1, "/dev/shm is full");
  CHECK_THAT(run(inside + Words{"ls", "/dev/shm"}).output, !ContainsSubstring("feed"));
  CHECK(server.end_with(SIGTERM) == 0);
}

TEST_CASE("clients let go of a dead engine's memory, so that the next one has room") {
  if (run(with_private_shared_memory("1m") + Words{"true"}).status != 0) {
    std::cout << "skipped: a private /dev/shm is not permitted here\n";
    return;
  }
  const EngineName name;
  const std::string of_engine = " --name " + name.str();
  const std::size_t room = ipc::EngineLayout::bytes(1) + 3 * ipc::FeedLayout::bytes(1);
  Command watcher(with_private_shared_memory(std::to_string(room)) + tapeline("watch alerts" + of_engine));
  watcher.wait_for_note("waiting for engine");
  const Words serve = inside_of(watcher) + tapeline("serve --ephemeral --idle sleep" + of_engine);
  Command first(serve);
  watcher.wait_for_note("watching engine");
  Command feeder(inside_of(watcher) + tapeline("feed --synthetic --rate 100" + of_engine));
  CHECK(run(inside_of(watcher) + tapeline("watch alerts --count 1 --from start" + of_engine)).status == 0);
  first.end_with(SIGKILL);

  Command second(serve);
  second.wait_for_note(" ready");
  watcher.wait_for_note("new epoch");
  CHECK(second.end_with(SIGTERM) == 0);
}

TEST_CASE("an engine's files are its user's alone, unless a group is named") {
  // Root can name a group that is not its own, which shows more.
  const group* chosen = getgrgid(geteuid() == 0 ? 1 : getegid());  // NOLINT(concurrency-mt-unsafe)
  const bool for_group = GENERATE(false, true) && chosen != nullptr;
  const EngineName name;
  const Server server(name, for_group ? Words{"--group", chosen->gr_name} : Words{});
  const Producer producer({name.str(), "", patience});

  CHECK(name.files().size() == 3);
  for (const std::string& path : name.files()) {
    CAPTURE(path);
    struct stat status {};
    REQUIRE(stat(path.c_str(), &status) == 0);
    CHECK((status.st_mode & 0777) == (for_group ? 0660 : 0600));
    CHECK(status.st_gid == (for_group ? chosen->gr_gid : getegid()));
  }
}

// The engine that a running demo has announced.
struct DemoEngine {
  explicit DemoEngine(const Command& demo) {
    REQUIRE(eventually([&] { return demo.output().find("pinned") != std::string::npos; }));
    const std::string output = demo.output();
    process_path = "/proc/" + std::to_string(std::stoi(output.substr(output.find("process ") + 8)));
    std::ifstream arguments(process_path + "/cmdline");
    while (name != "--name" && std::getline(arguments, name, '\0')) continue;
    std::getline(arguments, name, '\0');
    REQUIRE(has_files());
  }

  bool has_files() const { return !shared_files(ipc::engine_segment_name(name)).empty(); }

  std::string process_path;
  std::string name;
};

TEST_CASE("the demo shows alerts, ends by itself and cleans up") {
  Command demo(tapeline("demo"));
  const DemoEngine engine(demo);
  const int status = demo.finish(10 * patience);  // sanitizers make its history slow
  INFO(demo.errors());
  CHECK(status == 0);
  CHECK_THAT(demo.output(), ContainsSubstring("more alerts"));
  CHECK_FALSE(engine.has_files());
  CHECK_FALSE(std::filesystem::exists(engine.process_path));
}

TEST_CASE("a demo that is interrupted or killed leaves no engine behind") {
  Command demo(tapeline("demo"));
  const DemoEngine engine(demo);
  CHECK(demo.end_with(GENERATE(SIGINT, SIGKILL)) != 0);
  CHECK(eventually([&] { return !engine.has_files(); }));
}

}  // namespace
}  // namespace tapeline::testing
