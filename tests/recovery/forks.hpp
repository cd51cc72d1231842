// An engine, a feeder and a subscriber, each in a fork that can be killed and started again. The test's own
// process must have no other thread, and no client, whose locks a fork would share.
#pragma once

#include <sys/mman.h>

#include <atomic>

#include "engine/store/steps.hpp"
#include "tests/recovery/site.hpp"

namespace tapeline::testing {

// A value, zero at first, that forks share with their parent.
template <class Value>
class Shared {
 public:
  Shared() {
    if (memory_ == MAP_FAILED) throw std::bad_alloc();
  }
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  ~Shared() { munmap(memory_, sizeof(Value)); }

  Value* operator->() const { return static_cast<Value*>(memory_); }

 private:
  void* memory_ =
      mmap(nullptr, sizeof(Value), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
};

// What an engine is doing. `housekeeping` is the keeper's thread, beside the `traffic` of the others.
enum class Phase { start, traffic, housekeeping, stop };

// The engine kills itself when it reaches the step for the n-th time in the phase.
struct Trap {
  Phase phase = Phase::start;
  store::Step step{};
  std::int64_t occurrence = 0;  // 0 for never
};

class EngineFork {
 public:
  explicit EngineFork(const Site& site) : site_(&site) {}

  // It does not wait for the engine to be ready.
  void start(Trap trap = {});
  void kill();
  // Once it is ready. Returns false if it was killed on the way.
  bool stop();

  bool is_ready() const { return watch_->is_ready; }
  // Throws if it has failed.
  bool was_killed();
  // Since the last start.
  std::int64_t reached(Phase phase, store::Step step) const;

 private:
  struct Watch {
    std::atomic<bool> is_ready;
    std::array<std::array<std::atomic<std::int64_t>, store::step_count>, 4> reached;
  };

  int serve(Trap trap);

  const Site* site_;
  Shared<Watch> watch_;
  std::optional<Process> process_;
};

// Publishes the input at a steady pace, as far as it is allowed, and then flushes. With positions, it can be
// killed.
class FeederFork {
 public:
  FeederFork(const Site& site, const Records& input, std::string feed, Positions positions);

  void allow(std::size_t end) { state_->allowed = end; }
  void kill_and_restart();
  void end() { process_.reset(); }

  // Throws if it has failed.
  bool has_flushed();
  std::size_t published() const { return state_->published; }
  Counts counts() const { return state_->counts; }

 private:
  struct State {
    std::atomic<std::size_t> allowed;
    std::atomic<std::size_t> published;
    std::atomic<std::size_t> flushed;
    Counts counts;
  };

  int feed();

  const Site* site_;
  const Records* input_;
  std::string feed_;
  Positions positions_;
  Shared<State> state_;
  std::optional<Process> process_;
};

// Follows both logs from their start. It fails if it misses a result or is told of a new epoch.
class SubscriberFork {
 public:
  explicit SubscriberFork(const Site& site);

  void kill_and_restart();
  void end() { process_.reset(); }

  // Whether it has all that a running engine has published. Throws if it has failed.
  bool has_all();
  Heard heard() const;

 private:
  // One store adds a result together with the cursor after it.
  template <class Result>
  struct Output {
    struct Line {
      Result result;
      std::uint64_t epoch;
      std::array<std::uint64_t, 2> seq;
    };

    Cursor cursor(std::size_t shards) const;
    void take_waiting(Subscriber<Result>& subscriber);
    std::vector<Result> results() const;

    std::atomic<std::size_t> size;
    std::array<Line, 400'000> lines;
  };

  int follow();

  const Site* site_;
  Shared<Output<Alert>> alerts_;
  Shared<Output<Candle>> candles_;
  std::optional<Process> process_;
};

}  // namespace tapeline::testing
