// What producers and subscribers see of an engine that ends, and of a machine that crashes.
#include "ipc/broadcast_ring.hpp"
#include "tests/recovery/site.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

namespace fs = std::filesystem;

// What of a shard's journal is on disk, at least, after a flush.
struct SyncedJournal {
  explicit SyncedJournal(const Site& site, std::uint32_t shard = 0)
      : path(site.files("journal", shard).back()), size(fs::file_size(path)) {}

  void lose_the_rest() const { fs::resize_file(path, size); }

  Path path;
  std::uint64_t size;
};

struct Subscribers {
  explicit Subscribers(const Site& site, const std::optional<Cursor>& alerts_from = Cursor{},
                       const std::optional<Cursor>& candles_from = Cursor{})
      : alerts(site.subscriber<Alert>(alerts_from)), candles(site.subscriber<Candle>(candles_from)) {}

  Heard hear(const Site& site) { return site.hear(alerts, candles); }

  Subscriber<Alert> alerts;
  Subscriber<Candle> candles;
};

// Those that follow each shard's seq.
Heard heard_after(Heard heard, const std::vector<ipc::ShardStatus>& shards) {
  std::erase_if(heard.alerts, [&](const Alert& alert) { return alert.seq <= shards[alert.shard].alerts; });
  std::erase_if(heard.candles,
                [&](const Candle& candle) { return candle.seq <= shards[candle.shard].candles; });
  return heard;
}

void crash_machine(Site& site, const SyncedJournal& journal) {
  site.kill();
  site.wipe_shared_memory();
  journal.lose_the_rest();
  site.start();
}

}  // namespace

TEST_CASE("after a machine's crash, subscribers are told and go on from what survived") {
  const Records input = rich_input(1, 4'000);
  const Work expected = undisturbed_work(input);
  Site site;
  site.start();
  site.feed(input, 1'000);
  const ipc::EngineStatus early = site.status();
  Subscribers ahead(site);
  ahead.hear(site);
  const std::pair cursors_behind(ahead.alerts.cursor(), ahead.candles.cursor());
  site.feed(input, 2'000);
  const ipc::EngineStatus flushed = site.status();
  const SyncedJournal journal(site);
  site.feed(input, 3'000);
  ahead.hear(site);

  crash_machine(site, journal);
  CHECK(site.status().epoch > flushed.epoch);
  CHECK(site.status().counts() == flushed.counts());
  CHECK(site.producer().resume_position() == 2'000);
  site.feed(input, input.size());
  // A cursor is good for any number of epochs.
  if (GENERATE(false, true)) crash_machine(site, SyncedJournal(site));

  Subscribers behind(site, cursors_behind.first, cursors_behind.second);
  CHECK(difference(ahead.hear(site), heard_after(expected.heard, flushed.shards)) == no_fault);
  CHECK(difference(behind.hear(site), heard_after(expected.heard, early.shards)) == no_fault);
  for (const Subscribers* told : {&ahead, &behind}) {
    CHECK(told->alerts.new_epochs() == 1);
    CHECK(told->candles.new_epochs() == 1);
  }
  CHECK(difference(site.finish(input), expected) == no_fault);
}

TEST_CASE("shards that have lost different amounts each go on from their own place") {
  const Records input = rich_input(2, 4'000);
  Work expected = undisturbed_work(input, 2);
  Site site(2);
  site.start();
  site.feed(input, 1'000);
  const SyncedJournal first(site, 0);
  std::vector survived = site.status().shards;
  site.feed(input, 2'000);
  const SyncedJournal second(site, 1);
  survived[1] = site.status().shards[1];
  site.feed(input, 3'000);
  const auto cursors = [&] {
    Subscribers before(site);
    before.hear(site);
    return std::pair(before.alerts.cursor(), before.candles.cursor());
  }();
  site.kill();
  second.lose_the_rest();
  crash_machine(site, first);

  CHECK(site.producer().resume_position() == 1'000);
  site.feed(input, input.size());
  CHECK(difference(Subscribers(site, cursors.first, cursors.second).hear(site),
                   heard_after(expected.heard, survived)) == no_fault);
  const Work work = site.finish(input);
  CHECK(work.counts.duplicate() > expected.counts.duplicate());
  expected.counts[Outcome::duplicate] = work.counts.duplicate();
  CHECK(difference(work, expected) == no_fault);
}

TEST_CASE("after a machine's crash, a producer with positions must resume") {
  const Records input = rich_input(3, 3'000);
  Site site;
  site.start();
  site.feed(input, 1'000);
  const SyncedJournal journal(site);
  {
    std::optional producer = site.producer();
    publish_part(*producer, input, 1'000, 2'000);
    producer->flush();
    SECTION("if it has published some") {}
    SECTION("if it has only been told one") {
      producer.reset();
      producer = site.producer();
      REQUIRE(producer->resume_position() == 2'000);
    }
    crash_machine(site, journal);
    CHECK_THROWS_AS(producer->flush(), MustResume);
    CHECK_THROWS_AS(publish_part(*producer, input, 2'000, 2'001), MustResume);
    REQUIRE(producer->resume_position() == 1'000);
    publish_part(*producer, input, 1'000, input.size());
    CHECK(producer->new_epochs() == 1);
  }
  const Work work = site.finish(input);
  CHECK(difference(work, undisturbed_work(input)) == no_fault);
}

TEST_CASE("after a machine's crash, a producer without positions carries on") {
  const Records input = rich_input(4, 3'000);
  const Work expected = undisturbed_work(input);
  Site site;
  site.start();
  Producer producer = site.producer();
  publish_part(producer, input, 0, 1'000, Positions::none);
  producer.flush();
  site.kill();
  site.wipe_shared_memory();
  publish_part(producer, input, 1'000, 2'000, Positions::none);
  site.start();
  publish_part(producer, input, 2'000, input.size(), Positions::none);
  const Counts counts = producer.flush();
  CHECK(producer.new_epochs() == 1);
  CHECK(difference(Work{site.hear_all(), counts, site.tables()}, expected) == no_fault);
}

TEST_CASE("a producer that comes to its end while the engine is down loses nothing") {
  const Records input = rich_input(5, 3'000);
  const Work expected = undisturbed_work(input);
  const bool was_killed = GENERATE(true, false);
  CAPTURE(was_killed);
  Site site;
  site.start();
  {
    Producer producer = site.producer();
    publish_part(producer, input, 0, 1'000);
    was_killed ? site.kill() : void(site.stop());
    publish_part(producer, input, 1'000, input.size());
  }
  site.start();
  CHECK(site.producer().resume_position() == input.size());
  CHECK(difference(site.finish(input), expected) == no_fault);
  CHECK(site.name().files().empty());
}

TEST_CASE("after a clean stop, nothing stays in shared memory once no client is attached") {
  Site site;
  site.start();
  std::optional producer = site.producer();
  publish_part(*producer, rich_input(10, 500), 0, 500);
  if (GENERATE(true, false)) {
    site.kill();
    site.start();
  }
  if (GENERATE(true, false)) producer.reset();
  CHECK(site.stop() == 0);
  CHECK(site.name().files().size() == (producer ? 1 : 0));
  producer.reset();
  CHECK(site.name().files().empty());
}

TEST_CASE("a directory's unread records follow it to an engine of another name") {
  const Records input = rich_input(6, 3'000);
  const Work expected = undisturbed_work(input);
  Site site;
  site.start();
  {
    Producer producer = site.producer();
    site.kill();
    publish_part(producer, input, 0, 1'000);
  }
  const std::string feeds = "tapeline." + site.name().str() + ".feed.";
  const std::string left = shared_files(feeds).at(0);
  Site renamed;
  fs::create_directory_symlink(site.data(), renamed.data());

  // The former name now serves another directory, whose feed must be left alone.
  const ScratchDirectory elsewhere;
  Server successor(site.name(), {"--data", elsewhere.path("data")});
  const Producer bystander = site.producer();
  std::vector others = shared_files(feeds);
  REQUIRE(std::erase(others, left) == 1);

  renamed.start();
  CHECK(shared_files(feeds) == others);
  CHECK(renamed.producer().resume_position() == 1'000);
  CHECK(difference(renamed.finish(input), expected) == no_fault);
}

TEST_CASE("an engine on a copy of a directory takes nothing from the original") {
  const Records input = rich_input(9, 1'000);
  Site site;
  site.start();
  const std::uint64_t epoch = site.status().epoch;
  {
    Producer producer = site.producer();
    publish_part(producer, input, 0, 500);
    site.kill();
    publish_part(producer, input, 500, input.size());
  }
  Site copy;
  fs::copy(site.data(), copy.data(), fs::copy_options::recursive);
  copy.start();
  CHECK(copy.status().epoch != epoch);
  CHECK(copy.stop() == 0);
  site.start();
  CHECK(site.status().epoch == epoch);
  CHECK(site.producer().resume_position() == input.size());
}

TEST_CASE("a lapped subscriber catches up from storage") {
  const Records input = rich_input(7, 120'000);
  Site site;
  site.start();
  Subscribers lapped(site);
  Subscribers lapped_before_restart(site);
  Subscribers prompt(site);
  Heard expected;
  for (std::size_t end = 10'000; end <= input.size(); end += 10'000) {
    site.feed(input, end);
    const Heard more = prompt.hear(site);
    expected.alerts.insert(expected.alerts.end(), more.alerts.begin(), more.alerts.end());
    expected.candles.insert(expected.candles.end(), more.candles.begin(), more.candles.end());
  }
  // Each takes two slots or more.
  REQUIRE(std::min(expected.alerts.size(), expected.candles.size()) > ipc::BroadcastRing::capacity / 2);

  CHECK(difference(lapped.hear(site), expected, Stamps::compared) == no_fault);
  site.kill();
  site.start();
  CHECK(difference(lapped_before_restart.hear(site), expected, Stamps::compared) == no_fault);
  CHECK(lapped_before_restart.alerts.new_epochs() == 0);
}

TEST_CASE("a subscriber with no cursor that waits for a restarted engine gets only what is new") {
  const Records input = rich_input(8, 2'000);
  Site site;
  site.start();
  site.feed(input, 1'000);
  const ipc::EngineStatus before = site.status();
  site.kill();
  const Command server(site.serve_command("sleep 0.2"));
  Subscribers subscribers(site, std::nullopt, std::nullopt);
  site.feed(input, input.size());
  CHECK(difference(subscribers.hear(site), heard_after(site.hear_all(), before.shards)) == no_fault);
}

}  // namespace tapeline::testing
