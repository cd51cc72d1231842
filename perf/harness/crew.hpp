// The producers and subscribers other than this process. Each is a process that uses the client library.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <string>

#include <boost/interprocess/mapped_region.hpp>

#include <tapeline/producer.hpp>

#include "perf/harness/load.hpp"
#include "perf/harness/schedule.hpp"
#include "tools/cli/child_process.hpp"

namespace tapeline::perf {

// Asks each producer for its share of the load's trades, up to the number `end`.
struct Order {
  std::uint64_t end = 0;
  Schedule schedule;
  std::uint64_t first = 0;  // the number from which the schedule counts
  std::uint64_t start_ticks = 0;
};

// Joins as the producer of that index, and binds the load to it.
Producer join_as_producer(const std::string& engine, std::uint32_t index, Load& load);

// Returns once this producer's share is published.
void carry_out(const Order& order, Load& load, Producer& producer, bool may_spin);

// All that waits throws Error if a member has ended, or a signal has asked for a stop.
class Crew {
 public:
  static constexpr std::uint32_t max_producers = 256;
  static constexpr std::uint32_t max_subscribers = 256;

  struct Options {
    std::string engine;
    std::uint32_t producers = 1;  // with this process, whose share is the first
    std::uint32_t subscribers = 0;
    bool may_spin = false;
  };

  // Returns once all have joined the engine. The producers go on from where the load is.
  Crew(Options options, Load& load);

  // Each order must be waited for before the next.
  void give(const Order& order);
  void wait_for_producers();
  // Returns how many of the producers' trades the engine has applied.
  std::uint64_t flush();

  // Waits until each subscriber has reached the last of this many alerts, counted from when they joined.
  // Returns the most that any one has missed.
  std::uint64_t wait_for_subscribers(std::uint64_t alerts);

 private:
  struct ProducerSeat;
  struct SubscriberSeat;
  struct Board;

  struct Member {
    Member(std::string role, const std::function<void()>& work);

    std::string name;
    cli::ChildProcess process;
  };

  Board& board() const;
  std::span<ProducerSeat> producer_seats() const;
  std::span<SubscriberSeat> subscriber_seats() const;
  [[noreturn]] void produce(std::uint32_t index, Load& load) const;
  [[noreturn]] void subscribe(SubscriberSeat& seat) const;
  void check_alive();
  void wake_producers();
  void wait_until(const std::function<bool()>& condition);

  Options options_;
  boost::interprocess::mapped_region memory_;
  std::list<Member> members_;
};

}  // namespace tapeline::perf
