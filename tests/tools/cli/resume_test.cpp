// `tapeline feed` with files that an engine was fed before.
#include <csignal>

#include <fmt/core.h>

#include "ipc/status.hpp"
#include "tests/support/catch.hpp"
#include "tests/tools/cli/process.hpp"

namespace tapeline::testing {
namespace {

// Trades a second apart, over seven assets.
std::string trades(std::uint64_t count, std::string_view asset = "A") {
  std::string text = "time,asset,price,amount\n";
  for (std::uint64_t row = 0; row < count; ++row) {
    text += fmt::format("{},{}{},{},125\n", 1'700'000'000 + row, asset, row % 7, row);
  }
  return text;
}

struct Refeeding {
  EngineName name;
  ScratchDirectory directory;

  Words command(const std::string& options, const Words& paths) const {
    return tapeline(fmt::format("{} --name {}", options, name.str()), paths);
  }

  // Returns what came on standard error.
  std::string feed(const Words& arguments, int status = 0) const {
    const Finished finished = run(command("feed", arguments));
    CAPTURE(arguments, finished.errors);
    CHECK(finished.status == status);
    return finished.errors;
  }

  std::uint64_t applied() const {
    ipc::EngineStatus status;
    // On a busy machine an engine can be stalled for a moment.
    REQUIRE(
        eventually([&] { return (status = ipc::fetch_status(name.str())).state == EngineState::running; }));
    return status.counts().applied();
  }
};

TEST_CASE_METHOD(Refeeding, "feed skips a file that it has fed, and resumes one that has grown") {
  const Server server(name, {}, GENERATE(1, 2));
  const std::string path = directory.write("a.csv", trades(1'000));
  CHECK_THAT(feed({path}), !ContainsSubstring("resum"));
  CHECK_THAT(feed({directory.write("copy.csv", trades(1'000))}), ContainsSubstring("already fed") &&
                                                                     ContainsSubstring("resum") &&
                                                                     ContainsSubstring("1,000 records"));
  CHECK(applied() == 1'000);

  directory.write("a.csv", trades(1'500));
  CHECK_THAT(feed({path, "--feed", "other"}), ContainsSubstring("resuming; skipped 1,000 records") &&
                                                  ContainsSubstring("500 applied, 0 duplicate"));
  CHECK(applied() == 1'500);
}

TEST_CASE_METHOD(Refeeding, "a feed that is killed half-way is resumed, and each record counts once") {
  const Server server(name, {}, GENERATE(1, 2));
  const Words paths{directory.write("a.csv", trades(30'000)), directory.write("b.csv", trades(20'000, "B"))};
  for (int round = 0; round < 2; ++round) {
    const std::uint64_t before = applied();
    Command victim(command("feed --rate 2000", paths));
    REQUIRE(eventually([&] { return applied() > before + 500; }));
    REQUIRE(victim.end_with(SIGKILL) == 128 + SIGKILL);
  }
  REQUIRE(applied() < 50'000);
  CHECK_THAT(feed(paths), ContainsSubstring("a.csv: resuming") && ContainsSubstring("b.csv: resuming"));
  CHECK(applied() == 50'000);
  CHECK_THAT(feed(paths), ContainsSubstring("published 0 records"));
}

TEST_CASE_METHOD(Refeeding, "feed refuses edited trades until it is given --again") {
  const Server server(name, {}, GENERATE(1, 2));
  feed({directory.write("a.csv", trades(100))});
  const std::string edited = directory.write("a.csv", trades(99) + "1700000099,A1,5,5\n");
  CHECK_THAT(feed({directory.write("b.csv", trades(10, "B")), edited}, 1), ContainsSubstring("--again"));
  CHECK(applied() == 100);
  feed({edited, "--again"});
  CHECK_THAT(feed({edited}), ContainsSubstring("already fed"));
  CHECK(applied() == 200);
}

TEST_CASE_METHOD(Refeeding, "feed counts a file that is named twice once, and sums up many files in a line") {
  const Server server(name);
  Words paths;
  for (int file = 0; file < 20; ++file) {
    paths.push_back(directory.write(fmt::format("{}.csv", file), trades(5, fmt::format("F{}-", file))));
  }
  CHECK_THAT(feed({paths[0], paths[0]}), ContainsSubstring("holds too"));
  feed(paths);
  CHECK_THAT(feed(paths), ContainsSubstring("resuming: 20 files already fed") && !ContainsSubstring(".csv"));
  CHECK(applied() == 100);
}

TEST_CASE_METHOD(Refeeding, "feed goes on after a line that was half written, and says so") {
  const Server server(name);
  feed({directory.write("a.csv", trades(10).substr(0, trades(10).size() - 2))});
  CHECK_THAT(feed({directory.write("a.csv", trades(20))}),
             ContainsSubstring("record 10 was fed before its line"));
  CHECK(applied() == 20);
}

TEST_CASE_METHOD(Refeeding, "--speed does not wait through the part that is skipped") {
  const Server server(name);
  feed({directory.write("a.csv", trades(10'000))});
  feed({directory.write("a.csv", trades(10'002)), "--speed", "10"});
  CHECK(applied() == 10'002);
}

TEST_CASE_METHOD(Refeeding, "a record that the engine rejected counts as fed") {
  const Server server(name, {}, GENERATE(1, 2));
  feed({directory.write("bars.csv", "time,asset,open,high,low,close\n1700000000,A2,1,1,1,1\n")});
  const std::string path = directory.write("a.csv", trades(3));
  CHECK_THAT(feed({path}, 1), ContainsSubstring("2 applied, 0 duplicate, 1 rejected"));
  CHECK_THAT(feed({path}), ContainsSubstring("already fed"));
}

TEST_CASE_METHOD(Refeeding, "standard input is never resumed, even beside a file that is") {
  const Server server(name);
  const Words words = command("feed -", {directory.write("a.csv", trades(10))});
  for (int round = 0; round < 2; ++round) CHECK(run(words, trades(100, "B")).status == 0);
  CHECK(applied() == 210);
}

}  // namespace
}  // namespace tapeline::testing
