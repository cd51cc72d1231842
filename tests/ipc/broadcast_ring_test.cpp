#include "ipc/broadcast_ring.hpp"

#include <algorithm>
#include <future>
#include <memory>
#include <thread>

#include "tests/support/catch.hpp"

namespace tapeline::ipc {
namespace {

// Every word tells which message it is from, and the number of parts goes round from 1 to 7.
BroadcastMessage message_for(std::uint64_t seq) {
  BroadcastMessage message{.size = (1 + seq % max_broadcast_parts) * broadcast_body_bytes};
  for (std::size_t word = 0; word < message.size / 8; ++word) message.words[word] = seq << 8 | word;
  return message;
}

void write_until(BroadcastWriter& writer, std::uint64_t seq) {
  while (writer.seq() < seq) writer.write(message_for(writer.seq() + 1));
}

// A reader that checks and counts what it takes.
struct Follower {
  BroadcastReader reader;
  std::uint64_t received = 0;
  std::uint64_t missed = 0;
  std::uint64_t faults = 0;

  bool take_one() {
    const std::uint64_t before = reader.seq();
    BroadcastMessage message;
    const bool took = reader.read(message);
    missed += reader.seq() - before - (took ? 1 : 0);
    if (!took) return false;
    const BroadcastMessage expected = message_for(reader.seq());
    const bool whole =
        std::string_view(message.bytes(), message.size) == std::string_view(expected.bytes(), expected.size);
    faults += whole && reader.seq() > before ? 0 : 1;
    ++received;
    return true;
  }

  void take_all() {
    while (take_one()) continue;
  }
};

TEST_CASE("each reader that keeps up with a broadcast ring gets every message, lap after lap") {
  const auto ring = std::make_unique<BroadcastRing>();
  BroadcastWriter writer(*ring);
  std::array followers{Follower{BroadcastReader(*ring)}, Follower{BroadcastReader(*ring)}};
  CHECK_FALSE(followers[0].reader.has_news());

  while (writer.seq() < BroadcastRing::capacity) {
    write_until(writer, writer.seq() + 4'096);
    for (Follower& follower : followers) follower.take_all();
  }
  for (const Follower& follower : followers) {
    CHECK(follower.received == writer.seq());
    CHECK(follower.faults == 0);
  }
}

TEST_CASE("a broadcast ring that is exactly full has lost nothing") {
  const auto ring = std::make_unique<BroadcastRing>();
  BroadcastWriter writer(*ring);
  write_until(writer, 2'340 * max_broadcast_parts);
  while (ring->written < BroadcastRing::capacity) writer.write({.size = 1});

  Follower follower{BroadcastReader(*ring)};
  follower.take_all();
  CHECK(follower.received == writer.seq());
}

TEST_CASE("a lapped reader goes on from an old message, and knows how many it missed") {
  const std::uint64_t read_first = GENERATE(0, 1, 2, 6);
  const std::uint64_t total = GENERATE(16'400, 50'000);
  const auto ring = std::make_unique<BroadcastRing>();
  BroadcastWriter writer(*ring);
  Follower follower{BroadcastReader(*ring)};
  write_until(writer, read_first);
  follower.take_all();

  write_until(writer, total);
  follower.take_all();
  CHECK(follower.missed > 0);
  CHECK(follower.received + follower.missed == total);
  CHECK(follower.received > BroadcastRing::capacity / 5);  // most of the ring, at four slots each
  CHECK(follower.faults == 0);
}

TEST_CASE("a reader that skips to the end gets only what is written later") {
  const std::uint64_t earlier = GENERATE(0, 1, 6, 7, 20'000);
  const auto ring = std::make_unique<BroadcastRing>();
  BroadcastWriter writer(*ring);
  write_until(writer, earlier);

  Follower follower{BroadcastReader(*ring)};
  follower.reader.skip_to_end();
  CHECK(follower.reader.seq() == earlier);
  CHECK_FALSE(follower.take_one());

  write_until(writer, earlier + 3);
  follower.take_all();
  CHECK(follower.received == 3);
  CHECK(follower.faults == 0);
}

TEST_CASE("a message is not taken while the writer is overwriting its tail") {
  const auto ring = std::make_unique<BroadcastRing>();
  BroadcastWriter writer(*ring);
  write_until(writer, 3);
  ring->slots[1].stamp = 0;
  ring->slots[1].body[0] = 99;

  Follower follower{BroadcastReader(*ring)};
  follower.take_all();
  CHECK(follower.missed == 1);
  CHECK(follower.received == 2);
  CHECK(follower.faults == 0);
}

TEST_CASE("readers that a writing thread keeps lapping never take a torn message") {
  const auto ring = std::make_unique<BroadcastRing>();
  std::atomic<bool> finished = false;
  std::atomic<int> times_lapped = 0;

  // It stays where the writer is about to overwrite, which is where a message could tear.
  const auto trail = [&] {
    Follower follower{BroadcastReader(*ring)};
    while (!finished) {
      const std::uint64_t missed_before = follower.missed;
      if (ring->written / 4 >= follower.reader.seq() + BroadcastRing::capacity / 4 - 4) follower.take_one();
      times_lapped += follower.missed != missed_before ? 1 : 0;
    }
    follower.take_all();
    return follower;
  };
  const auto keep_joining = [&] {
    std::uint64_t faults = 0;
    for (; !finished; std::this_thread::yield()) {
      Follower follower{BroadcastReader(*ring)};
      follower.reader.skip_to_end();
      follower.take_one();
      faults += follower.faults;
    }
    return faults;
  };
  auto trailing = std::async(std::launch::async, trail);
  auto joining = std::async(std::launch::async, keep_joining);

  BroadcastWriter writer(*ring);
  while (writer.seq() < 300'000 || times_lapped < 3) write_until(writer, writer.seq() + 1'000);
  finished = true;

  const Follower follower = trailing.get();
  CHECK(follower.faults == 0);
  CHECK(follower.received + follower.missed == writer.seq());
  CHECK(joining.get() == 0);
}

}  // namespace
}  // namespace tapeline::ipc
