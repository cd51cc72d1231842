// Wherever a process is killed, the work is that of an undisturbed run.
#include <deque>
#include <iostream>
#include <set>

#include "engine/store/directory.hpp"
#include "tests/model/market.hpp"
#include "tests/recovery/forks.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using enum store::Step;
using store::Step;

std::size_t epoch_count(const Site& site) { return store::read_description(site.data())->epochs.size(); }

// A client that makes no call keeps a dead engine's rings, and with two shards Docker's 64 MB of shared
// memory do not hold the next one's too.
bool clients_can_outlive_engine(std::size_t shards) {
  return shards == 1 || std::filesystem::space("/dev/shm").available > 256 << 20;
}

// When the traps are set.
enum class Scene { first_start, running, recovery, change_of_settings };

// An engine's life, in which the feeder and the subscriber carry on through every crash.
class Trial {
 public:
  Trial(const Records& input, std::size_t shards, const std::string& feed)
      : input_(&input), site_(shards), feeder_(site_, input, feed, Positions::none) {}

  // Returns how often the step came without the trap being sprung; nothing if it was.
  std::optional<std::int64_t> play(Scene scene, Trap trap) {
    if (scene == Scene::recovery) traps_.push_back({Phase::traffic, batch_applied, 8});
    if (scene != Scene::change_of_settings) traps_.push_back(trap);
    target_ = trap;
    start();
    for (std::size_t third = 1; third <= 3; ++third) {
      if (third == 3 && scene == Scene::change_of_settings) {
        stop();
        site_.configure(changed_settings);
        traps_.push_back(trap);
        start();
      }
      const std::string snapshot = newest_snapshot();
      feeder_.allow(input_->size() * third / 3);
      wait_for([&] { return feeder_.has_flushed() && subscriber_.has_all(); });
      // The third snapshot displaces a file.
      if (trap.phase == Phase::housekeeping)
        wait_for([&] { return crashes_ != 0 || newest_snapshot() != snapshot; });
    }
    stop();
    return crashes_ == (scene == Scene::recovery ? 2 : 1) ? std::nullopt : std::optional(reached_);
  }

  Work work() const { return {subscriber_.heard(), feeder_.counts(), site_.tables()}; }
  const Site& site() const { return site_; }

 private:
  void start() {
    engine_.start(take_trap());
    wait_for([&] { return engine_.is_ready(); });
  }

  void stop() {
    while (!engine_.stop()) {
      ++crashes_;
      start();
    }
    reached_ = engine_.reached(target_.phase, target_.step);
  }

  Trap take_trap() {
    if (traps_.empty()) return {};
    const Trap trap = traps_.front();
    traps_.pop_front();
    return trap;
  }

  void wait_for(const std::function<bool()>& condition) {
    REQUIRE(eventually([&] {
      if (!engine_.was_killed()) return engine_.is_ready() && condition();
      ++crashes_;
      engine_.start(take_trap());
      return false;
    }));
  }

  std::string newest_snapshot() const { return site_.files("snapshot").back(); }

  const Records* input_;
  Site site_;
  EngineFork engine_{site_};
  FeederFork feeder_;
  SubscriberFork subscriber_{site_};
  std::deque<Trap> traps_;
  Trap target_;
  std::int64_t reached_ = 0;
  int crashes_ = 0;
};

struct Aim {
  Scene scene;
  Phase phase;
  std::vector<Step> steps;
  std::int64_t most;  // about as often as they come
};

const std::vector<Aim>& aims() {
  static const std::vector<Aim> all{
      {Scene::first_start, Phase::start, {file_created, file_written, file_synced, file_renamed}, 6},
      {Scene::running, Phase::traffic, {rows_appended, rows_committed, batch_applied, ring_released}, 60},
      {Scene::running, Phase::traffic, {alert_published}, 2'500},
      {Scene::running, Phase::traffic, {block_sealed, file_written, file_synced}, 8},
      {Scene::running, Phase::traffic, {file_created, file_renamed}, 2},
      {Scene::running, Phase::housekeeping, {assets_frozen, file_created, file_written, file_synced}, 10},
      {Scene::running, Phase::housekeeping, {file_renamed, file_removed}, 6},
      {Scene::running, Phase::stop, {assets_frozen, file_created, file_written, file_synced}, 5},
      {Scene::running, Phase::stop, {file_renamed}, 5},
      {Scene::recovery, Phase::start, {log_replayed}, 1},
      {Scene::recovery, Phase::start, {file_created, file_written, file_synced, file_renamed}, 4},
      {Scene::change_of_settings, Phase::start, {assets_frozen, file_removed}, 3},
      {Scene::change_of_settings, Phase::start, {file_created, file_written, file_synced, file_renamed}, 6}};
  return all;
}

Work undisturbed_trial(const Records& input, std::size_t shards, const std::string& feed, Scene scene) {
  Trial trial(input, shards, feed);
  trial.play(scene, {});
  return trial.work();
}

}  // namespace

TEST_CASE("a crash at any step changes nothing") {
  std::set<Step> crashed_at;
  for (const std::uint64_t seed : seeds(1)) {
    Random random(seed);
    const Records input = rich_input(seed, 6'000);
    const std::size_t shards = seed % 2 == 0 && clients_can_outlive_engine(2) ? 2 : 1;
    const std::string feed = seed % 3 == 1 ? "" : "feed";
    const Work usual = undisturbed_trial(input, shards, feed, Scene::running);
    const Work changed = undisturbed_trial(input, shards, feed, Scene::change_of_settings);
    REQUIRE(usual.counts.total() == input.size());
    REQUIRE(usual.counts.duplicate() != 0);
    REQUIRE(usual.counts.rejected() != 0);

    for (const Aim& aim : aims()) {
      for (const Step step : aim.steps) {
        // How often a step comes depends on timing, so a trap that was set too late is set again.
        std::optional<std::int64_t> reached = aim.most;
        for (int tries = 0; reached; ++tries) {
          const Trap trap{aim.phase, step, random.between(1, std::max<std::int64_t>(*reached >> tries, 1))};
          CAPTURE(seed, aim.scene, trap.phase, trap.step, trap.occurrence);
          REQUIRE(tries < 8);
          Trial trial(input, shards, feed);
          reached = trial.play(aim.scene, trap);
          CHECK(difference(trial.work(), aim.scene == Scene::change_of_settings ? changed : usual) ==
                no_fault);
          CHECK(epoch_count(trial.site()) == 1);
        }
        crashed_at.insert(step);
      }
    }
  }
  CHECK(crashed_at.size() == store::step_count);
}

TEST_CASE("a snapshot whose assets were saved at different times gives the same state") {
  const Records input = rich_input(1, 40'000);
  const Work expected = undisturbed_work(input);
  const Site site;
  EngineFork engine(site);
  FeederFork feeder(site, input, "feed", Positions::none);
  SubscriberFork subscriber(site);
  engine.start();
  REQUIRE(eventually([&] { return engine.is_ready(); }));
  const Path path = site.files("manifest").at(0);
  // The records trickle in until some have come in the middle of a snapshot.
  REQUIRE(eventually([&] {
    feeder.allow(std::min(feeder.published() + 5, input.size()));
    const auto manifest = store::FrameReader(path, store::FileKind::manifest).read<store::Manifest>();
    const store::Snapshot& newest = manifest.inventory.snapshots.back();
    return newest.first < newest.end;
  }));
  engine.kill();
  engine.start();
  feeder.allow(input.size());
  REQUIRE(eventually([&] { return engine.is_ready() && feeder.has_flushed() && subscriber.has_all(); }));
  REQUIRE(engine.stop());
  CHECK(difference(Work{subscriber.heard(), feeder.counts(), site.tables()}, expected) == no_fault);
}

TEST_CASE("killing the engine, the feeder and the subscriber at random changes nothing") {
  constexpr std::size_t kills_per_run = 25;
  std::array<std::size_t, 3> kills{};
  for (const std::uint64_t seed : seeds(2)) {
    const std::size_t shards = 1 + seed % 2;
    CAPTURE(seed, shards);
    const Records input = rich_input(seed, 40'000);
    Work expected = undisturbed_work(input, shards);

    Random random(seed);
    const Site site(shards);
    EngineFork engine(site);
    FeederFork feeder(site, input, "feed", Positions::indexes);
    SubscriberFork subscriber(site);
    engine.start();
    for (std::size_t round = 1; round <= kills_per_run; ++round) {
      // Most kills come while records flow. The others come on the heels of the last, often during recovery.
      const std::size_t share = input.size() / kills_per_run;
      feeder.allow(round * share);
      const std::size_t goal = round * share - random.between(1, static_cast<std::int64_t>(share));
      if (random.chance(0.75))
        REQUIRE(eventually([&] { return engine.is_ready() && feeder.published() > goal; }));
      std::this_thread::sleep_for(std::chrono::microseconds(random.between(0, random.pick({2'000, 60'000}))));

      const std::size_t victim = random.pick({0, 0, 1, 2});
      ++kills.at(victim);
      const bool all_go = victim == 0 && !clients_can_outlive_engine(shards);
      if (victim == 0) engine.kill();
      if (victim == 1 || all_go) feeder.kill_and_restart();
      if (victim == 2 || all_go) subscriber.kill_and_restart();
      if (victim == 0) engine.start();
    }
    REQUIRE(eventually([&] { return engine.is_ready() && feeder.has_flushed() && subscriber.has_all(); }));
    Work actual{subscriber.heard(), site.status().counts()};
    REQUIRE(engine.stop());
    actual.tables = site.tables();
    // A feed resumes where its slowest shard is, and the other drops what it has.
    if (shards > 1 && actual.counts.duplicate() > expected.counts.duplicate())
      expected.counts[Outcome::duplicate] = actual.counts.duplicate();
    CHECK(difference(actual, expected) == no_fault);
    CHECK(epoch_count(site) == 1);
  }
  std::cout << "kills: " << kills[0] << " of the engine, " << kills[1] << " of the feeder, " << kills[2]
            << " of the subscriber\n";
}

TEST_CASE("what a subscriber saw before a kill is what is stored, with stamps and closings in silence") {
  constexpr std::size_t rounds = 6;
  constexpr std::size_t per_round = 400;
  for (const std::uint64_t seed : seeds(1)) {
    // An asset has one trade, which alerts. It falls up to 0.2 s before the end of its candle.
    Random random(seed);
    Records input;
    while (input.size() < rounds * per_round) {
      input.push_back({19'000 * day_ns - random.between(1, 200 * millisecond_ns),
                       "A" + std::to_string(input.size()), 10, 1});
    }
    const Site site(1, "outliers.all = {}\ncandles.quick = {intervals = [\"1s\"], grace = \"1ms\"}");
    EngineFork engine(site);
    FeederFork feeder(site, input, "feed", Positions::none);
    SubscriberFork subscriber(site);
    for (std::size_t round = 1; round <= rounds; ++round) {
      const bool is_trapped = round % 2 == 0;
      engine.start({Phase::traffic, alert_published, is_trapped ? random.between(1, per_round / 2) : 0});
      REQUIRE(eventually([&] { return engine.is_ready() || engine.was_killed(); }));
      const std::size_t closed = subscriber.heard().candles.size();
      feeder.allow(round * per_round);
      REQUIRE(eventually(
          [&] { return is_trapped ? engine.was_killed() : subscriber.heard().candles.size() > closed; }));
      engine.kill();
    }
    engine.start();
    REQUIRE(
        eventually([&] { return engine.is_ready() && subscriber.heard().candles.size() >= input.size(); }));
    REQUIRE(eventually([&] { return subscriber.has_all(); }));
    const Heard seen = subscriber.heard();
    subscriber.end();
    feeder.end();
    engine.kill();
    engine.start();
    REQUIRE(eventually([&] { return engine.is_ready(); }));
    CHECK(seen.alerts.size() == input.size());
    CHECK(seen.candles.size() == input.size());
    CHECK(difference(site.hear_all(), seen, Stamps::compared) == no_fault);
  }
}

}  // namespace tapeline::testing
