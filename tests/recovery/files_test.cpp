// Data directories that are damaged, newer, in use, or on a full disk.
#include <sys/resource.h>

#include <csignal>

#include "engine/store/frame_file.hpp"
#include "tests/model/market.hpp"
#include "tests/recovery/site.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

namespace fs = std::filesystem;

void flip_byte(const Path& path, std::uint64_t offset) {
  overwrite(path, offset, std::string(1, static_cast<char>(~read_file(path).at(offset))));
}

// Each of the parts ends with a clean stop, and so with a snapshot and a segment.
void store_in_parts(Site& site, const Records& input, std::initializer_list<std::size_t> ends) {
  for (const std::size_t end : ends) {
    site.start();
    site.feed(input, end);
    REQUIRE(site.stop() == 0);
  }
}

void check_failure(const Finished& finished, const std::string& message) {
  CHECK(finished.status != 0);
  CHECK_THAT(finished.errors, ContainsSubstring(message));
}

void limit_file_size(const Server& server, rlim_t bytes) {
  rlimit limit{};
  REQUIRE(prlimit(server.id(), RLIMIT_FSIZE, nullptr, &limit) == 0);
  limit.rlim_cur = std::min(bytes, limit.rlim_max);
  REQUIRE(prlimit(server.id(), RLIMIT_FSIZE, &limit, nullptr) == 0);
}

// Returns how many records were taken before the engine had said why it takes no more.
std::size_t publish_until_held_back(const Site& site, Producer& producer, const Records& input,
                                    std::size_t next) {
  const auto try_publish = [&](const auto& record) { return producer.try_publish(record); };
  for (int refusals = 0; refusals < 100 || site.status().shards[0].storage_trouble.empty();) {
    if (with_record(producer, input, next, Positions::indexes, try_publish) == PublishStatus::published) {
      refusals = 0;
      if (++next == input.size()) FAIL("the feed was not held back");
    } else {
      if (++refusals > 10'000) FAIL("the status gives no reason");
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
  return next;
}

}  // namespace

TEST_CASE("a torn tail is cut off, and made good from the log or the feed") {
  constexpr std::size_t fed = 2'000;
  const Records input = rich_input(1, 3'000);
  const Work expected = undisturbed_work(input);
  Site site;
  site.start();
  const std::uint64_t epoch = site.status().epoch;
  for (std::size_t end = 400; end <= fed; end += 400) site.feed(input, end);
  site.kill();
  site.save();
  const Path journal = site.files("journal").back();
  const auto size = static_cast<std::int64_t>(fs::file_size(journal));

  Random random(1);
  std::string garbage(3'000, '\0');
  for (char& byte : garbage) byte = static_cast<char>(random.between(0, 255));
  const std::string zeros(4'096, '\0');
  std::vector<std::pair<std::int64_t, std::string>> tears{
      {0, ""}, {store::file_header_bytes + 5, ""}, {size - 1, ""}, {size, garbage}, {size, zeros}};
  for (const std::uint64_t seed : seeds(4)) {
    tears.emplace_back(random.between(store::file_header_bytes, size),
                       std::array<std::string, 4>{"", "", garbage, zeros}.at(seed % 4));
  }

  for (const auto& [length, tail] : tears) {
    for (const bool has_log : {true, false}) {
      CAPTURE(size, length, tail.size(), has_log);
      site.restore();
      fs::resize_file(journal, length);
      overwrite(journal, length, tail);
      if (!has_log) site.wipe_shared_memory();
      site.start();
      if (!tail.empty())
        CHECK_THAT(site.server().errors(), ContainsSubstring(journal.string() + " has a torn"));
      CHECK((site.status().epoch == epoch) == has_log);
      // The last entry holds no rows.
      if (has_log || length >= size - 1) CHECK(site.producer().resume_position() == fed);
      CHECK(difference(site.finish(input), expected) == no_fault);
    }
  }
}

TEST_CASE("without a sound snapshot, the journal is replayed from further back") {
  const Records input = rich_input(2, 6'000);
  const Work expected = undisturbed_work(input);
  Site site;
  store_in_parts(site, input, {1'500, 3'000});
  site.start();
  const std::uint64_t epoch = site.status().epoch;
  site.feed(input, 4'500);
  site.kill();
  site.save();
  const std::vector<Path> snapshots = site.files("snapshot");
  REQUIRE(snapshots.size() == 2);

  const std::map<std::string, void (*)(const Path&)> harms{
      {"corrupt", [](const Path& path) { flip_byte(path, fs::file_size(path) / 2); }},
      {"short", [](const Path& path) { fs::resize_file(path, fs::file_size(path) - 1); }},
      {"missing", [](const Path& path) { fs::remove(path); }}};
  for (const auto& [what, harm] : harms) {
    for (const std::size_t count : {1, 2}) {
      CAPTURE(what, count);
      site.restore();
      for (const Path& path : std::span(snapshots).last(count)) harm(path);
      site.start();
      for (const Path& path : std::span(snapshots).last(count))
        CHECK_THAT(site.server().errors(), ContainsSubstring(path));
      // It has replaced them, and has kept a sound one.
      for (const Path& path : snapshots) CHECK(fs::exists(path) == (count == 1 && path == snapshots[0]));
      site.kill();
      site.start();
      CHECK_THAT(site.server().errors(), !ContainsSubstring("snapshot"));
      CHECK(site.status().epoch == epoch);
      CHECK(difference(site.finish(input), expected) == no_fault);
    }
  }
}

TEST_CASE("a corrupt block in the middle of the journal is reported with its file and offset") {
  const Records input = rich_input(3, 3'000);
  Site site;
  site.start();
  site.feed(input, 1'000);
  const Path journal = site.files("journal").back();
  const std::uint64_t sound_bytes = fs::file_size(journal);
  site.feed(input, 2'000);
  site.feed(input, 3'000);
  const bool was_killed = GENERATE(true, false);
  CAPTURE(was_killed);
  was_killed ? site.kill() : void(site.stop());
  flip_byte(journal, sound_bytes + 2'000);

  const auto check_report = [&](const Finished& finished) {
    const std::string words = journal.string() + " is corrupt at offset ";
    check_failure(finished, words);
    const std::uint64_t offset =
        std::stoull(finished.errors.substr(finished.errors.find(words) + words.size()));
    CHECK(offset >= sound_bytes);
    CHECK(offset <= sound_bytes + 2'000);
  };
  check_report(run(tapeline("query trades --data", {site.data()})));
  check_report(run(tapeline("run --data", {site.data()})));
  if (!was_killed) {
    // The snapshot stands for these rows, until a new view needs them.
    site.start();
    REQUIRE(site.stop() == 0);
    site.configure(changed_settings);
  }
  const std::string before = read_file(journal);
  check_report(run(site.serve_command()));
  CHECK((read_file(journal) == before));
}

TEST_CASE("a newer format in any file is refused, and every file is left untouched") {
  const Records input = rich_input(4, 3'000);
  Site site(2);
  store_in_parts(site, input, {1'000, 2'000});
  site.start();
  site.feed(input, 2'500);
  site.kill();
  // The first shard has something to repair.
  overwrite(site.files("journal").back(), fs::file_size(site.files("journal").back()), "torn");

  std::vector<Path> paths = site.files("", 1);
  REQUIRE(paths.size() >= 8);
  paths.push_back(site.data() / "description");
  for (const Path& path : paths) {
    CAPTURE(path);
    const auto set_version = [&](std::uint32_t version) {
      overwrite(path, store::file_header_bytes - sizeof version,
                {reinterpret_cast<const char*>(&version), sizeof version});
    };
    set_version(store::format_version + 1);
    const auto before = site.contents();
    check_failure(run(site.serve_command()), path.string() + " has format version");
    CHECK((site.contents() == before));
    set_version(store::format_version);
  }
  site.start();
  const Work work = site.finish(input);
  CHECK(difference(work, undisturbed_work(input, 2)) == no_fault);
}

TEST_CASE("a directory takes one engine, with the number of shards that it was made for") {
  Site site;
  site.start();
  site.feed(rich_input(5, 500), 500);
  const Site other(2);
  fs::create_directory_symlink(site.data(), other.data());
  check_failure(run(other.serve_command()), "is in use by another engine");

  site.kill();
  const auto before = site.contents();
  check_failure(run(other.serve_command()), "was made for 1 shard(s), not 2");
  CHECK((site.contents() == before));
  CHECK(other.name().files().empty());
}

TEST_CASE("files are private to the user, whatever the umask") {
  const std::string mask = GENERATE("000", "277");
  const Site site;
  Command server(site.serve_command("umask " + mask));
  server.wait_for_note(" ready");
  site.feed(rich_input(6, 1'000), 1'000);
  REQUIRE(server.end_with(SIGTERM) == 0);

  auto contents = site.contents();
  contents[site.data()];
  CHECK(contents.size() >= 8);
  for (const auto& [path, bytes] : contents) {
    CAPTURE(mask, path);
    CHECK(static_cast<int>(fs::status(path).permissions()) == (fs::is_directory(path) ? 0700 : 0600));
  }
}

TEST_CASE("a full disk holds the feeds back and loses nothing") {
  // More than the log and the ring hold.
  static const Records input = rich_input(7, 160'000);
  static const Work expected = undisturbed_work(input);
  Site site;
  site.start();
  const std::uint64_t epoch = site.status().epoch;
  std::optional producer = site.producer();
  publish_part(*producer, input, 0, 1'000);
  producer->flush();
  // The next write is cut short.
  limit_file_size(site.server(), fs::file_size(site.files("journal").back()) + 100);
  const std::size_t taken = publish_until_held_back(site, *producer, input, 1'000);
  const ipc::ShardStatus shard = site.status().shards[0];
  CHECK_THAT(shard.storage_trouble.str(), ContainsSubstring("File too large"));
  CHECK(shard.unsynced_rows != 0);

  SECTION("the engine goes on by itself") {
    limit_file_size(site.server(), RLIM_INFINITY);
    CHECK(producer->flush().total() == taken);
    CHECK(eventually([&] { return site.status().shards[0].storage_trouble.empty(); }));
    producer.reset();
  }
  SECTION("it is stopped meanwhile") {
    producer.reset();
    CHECK(site.stop() == 1);
    site.start();
  }
  SECTION("it is killed meanwhile") {
    site.kill();
    producer.reset();
    site.start();
  }
  CHECK(site.status().epoch == epoch);
  CHECK(site.producer().resume_position() == taken);
  CHECK(difference(site.finish(input), expected) == no_fault);
}

}  // namespace tapeline::testing
