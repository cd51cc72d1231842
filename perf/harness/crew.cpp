#include "perf/harness/crew.hpp"

#include <array>
#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

#include <boost/interprocess/anonymous_shared_memory.hpp>
#include <boost/interprocess/sync/interprocess_semaphore.hpp>
#include <fmt/core.h>

#include <tapeline/subscriber.hpp>

#include "ipc/cache.hpp"
#include "ipc/clock.hpp"
#include "perf/harness/interruption.hpp"
#include "tools/output/console.hpp"

namespace tapeline::perf {

using namespace std::chrono_literals;

struct alignas(apart_bytes) Crew::ProducerSeat {
  // Between orders a producer is blocked on this, and takes no time from a round of the floor.
  boost::interprocess::interprocess_semaphore wake{0};
  // Set before each wake. The producer clears it when done, which publishes `applied` and frees the order.
  std::atomic<bool> busy{true};
  std::uint64_t applied = 0;
};

// Written by the subscriber.
struct alignas(apart_bytes) Crew::SubscriberSeat {
  std::atomic<bool> has_joined{false};
  std::atomic<std::uint64_t> missed{0};
  std::atomic<std::uint64_t> passed{0};  // received or missed; stored after `missed`
};

struct Crew::Board {
  std::optional<Order> order;  // with none, a wake asks for a flush
  std::array<ProducerSeat, max_producers> producers;
  std::array<SubscriberSeat, max_subscribers> subscribers;
};

Producer join_as_producer(const std::string& engine, std::uint32_t index, Load& load) {
  // If the engine ends, the first producer notices first, and says so once.
  const auto timeout = index == 0 ? 1s : 3s;
  Producer producer({.engine = engine, .feed = fmt::format("generator-{}", index + 1), .timeout = timeout});
  load.bind([&](std::string_view name) { return producer.asset(name); });
  return producer;
}

void carry_out(const Order& order, Load& load, Producer& producer, bool may_spin) {
  while (load.next_number() < order.end) {
    check_not_interrupted();
    const std::uint64_t due =
        order.first + order.schedule.due_by(ticks_now() - order.start_ticks, order.end - order.first);
    if (load.next_number() >= due && !may_spin) std::this_thread::sleep_for(1ms);
    while (load.next_number() < due && !cli::stop_requested()) producer.publish(load.next(due));
  }
}

Crew::Member::Member(std::string role, const std::function<void()>& work)
    : name(std::move(role)), process([&] {
        try {
          work();
        } catch (const std::exception& error) {
          output::note(fmt::format("{}: {}", name, error.what()));
        }
        return 1;
      }) {}

Crew::Crew(Options options, Load& load)
    : options_(std::move(options)), memory_(boost::interprocess::anonymous_shared_memory(sizeof(Board))) {
  new (memory_.get_address()) Board;
  for (std::uint32_t index = 1; index < options_.producers; ++index)
    members_.emplace_back(fmt::format("producer {}", index + 1), [&] { produce(index, load); });
  for (std::uint32_t index = 0; index < options_.subscribers; ++index)
    members_.emplace_back(fmt::format("subscriber {}", index + 1),
                          [&] { subscribe(subscriber_seats()[index]); });
  wait_for_producers();
  for (const SubscriberSeat& seat : subscriber_seats()) wait_until([&] { return seat.has_joined.load(); });
}

Crew::Board& Crew::board() const { return *static_cast<Board*>(memory_.get_address()); }

std::span<Crew::ProducerSeat> Crew::producer_seats() const {
  return std::span(board().producers).subspan(1, options_.producers - 1);
}

std::span<Crew::SubscriberSeat> Crew::subscriber_seats() const {
  return std::span(board().subscribers).first(options_.subscribers);
}

void Crew::produce(std::uint32_t index, Load& load) const {
  ProducerSeat& seat = board().producers.at(index);
  load.keep_share(index, options_.producers);
  Producer producer = join_as_producer(options_.engine, index, load);
  while (true) {
    seat.busy = false;
    seat.wake.wait();
    if (const std::optional<Order> order = board().order) {
      carry_out(*order, load, producer, options_.may_spin);
    } else {
      seat.applied = producer.flush().applied();
    }
  }
}

void Crew::subscribe(SubscriberSeat& seat) const {
  Subscriber<Alert> alerts({.engine = options_.engine, .idle = options_.may_spin ? Idle::spin : Idle::sleep});
  std::vector<std::uint64_t> last_seqs = alerts.cursor().seq;
  seat.has_joined = true;
  for (std::uint64_t passed = 0;;) {
    const auto alert = alerts.wait(1s);
    if (!alert) continue;
    const std::uint64_t last_seq = std::exchange(last_seqs.at(alert->shard), alert->seq);
    if (alert->seq <= last_seq) throw Error(fmt::format("alert {} came after {}", alert->seq, last_seq));
    if (alert->seq != last_seq + 1) seat.missed += alert->seq - last_seq - 1;
    passed += alert->seq - last_seq;
    seat.passed.store(passed, std::memory_order_release);
  }
}

void Crew::check_alive() {
  for (Member& member : members_) {
    if (const auto status = member.process.poll())
      throw Error(fmt::format("{} has ended with status {}", member.name, *status));
  }
}

void Crew::wait_until(const std::function<bool()>& condition) {
  constexpr int naps_per_check = 64;
  for (int naps = 1; !condition(); ++naps) {
    check_not_interrupted();
    if (naps % naps_per_check == 0) check_alive();
    std::this_thread::sleep_for(100us);
  }
}

void Crew::wake_producers() {
  for (ProducerSeat& seat : producer_seats()) {
    seat.busy = true;
    seat.wake.post();
  }
}

void Crew::give(const Order& order) {
  board().order = order;
  wake_producers();
}

void Crew::wait_for_producers() {
  for (const ProducerSeat& seat : producer_seats()) wait_until([&] { return !seat.busy; });
  check_alive();
}

std::uint64_t Crew::flush() {
  board().order.reset();
  wake_producers();
  wait_for_producers();
  std::uint64_t applied = 0;
  for (const ProducerSeat& seat : producer_seats()) applied += seat.applied;
  return applied;
}

std::uint64_t Crew::wait_for_subscribers(std::uint64_t alerts) {
  using Clock = std::chrono::steady_clock;
  std::uint64_t most_missed = 0;
  for (const SubscriberSeat& seat : subscriber_seats()) {
    for (std::uint64_t passed = seat.passed; passed != alerts; passed = seat.passed) {
      const auto deadline = Clock::now() + 10s;
      wait_until([&] { return seat.passed != passed || Clock::now() > deadline; });
      if (seat.passed == passed)
        throw Error(fmt::format("a subscriber has stopped at alert {} of {}", passed, alerts));
    }
    most_missed = std::max(most_missed, seat.missed.load());
  }
  check_alive();
  return most_missed;
}

}  // namespace tapeline::perf
