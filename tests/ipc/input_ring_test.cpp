#include "ipc/input_ring.hpp"

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "tests/support/catch.hpp"

namespace tapeline::ipc {
namespace {

// Each number has a message of its own, and any 256 numbers in a row have every size.
std::string body_for(std::uint32_t number) {
  std::string body(number * 37 % 256, '\0');
  for (std::size_t index = 0; index < body.size(); ++index) body[index] = static_cast<char>(number + index);
  return body;
}

bool write(InputWriter& writer, std::uint32_t asset, const std::string& body) {
  return writer.try_write(7, asset, static_cast<std::uint8_t>(body.size()),
                          [&](char* to) { body.copy(to, body.size()); });
}

std::vector<std::string> read_all(InputReader& reader) {
  std::vector<std::string> bodies;
  REQUIRE(reader.read([&](InputHeader header, const char* body) {
    bodies.emplace_back(body, header.size);
    return true;
  }));
  return bodies;
}

// Expects the messages 0, 1, 2...
struct Tally {
  std::uint32_t next = 0;
  std::uint32_t faults = 0;

  void take_from(InputReader& reader) {
    const bool sound = reader.read([&](InputHeader header, const char* body) {
      const bool right =
          header.kind == 7 && header.asset == next && std::string_view(body, header.size) == body_for(next);
      faults += right ? 0 : 1;
      ++next;
      return true;
    });
    faults += sound ? 0 : 1;
    reader.release();
  }
};

// As if that many slots had been written and read.
void age(InputRing& ring, std::uint64_t slots) {
  ring.released = slots;
  for (std::uint64_t index = slots; index < slots + InputRing::capacity; ++index) {
    ring.slot(index).header = InputRing::lap_of(index);
  }
}

TEST_CASE("an input ring gives back messages of every size in order") {
  const auto ring = std::make_unique<InputRing>();
  InputWriter writer(*ring);
  InputReader reader(*ring);
  CHECK_FALSE(reader.has_news());
  for (std::uint32_t number = 0; number < 256; ++number) REQUIRE(write(writer, number, body_for(number)));
  CHECK(reader.has_news());
  CHECK_FALSE(writer.all_released());

  Tally tally;
  tally.take_from(reader);
  CHECK(tally.next == 256);
  CHECK(tally.faults == 0);
  CHECK_FALSE(reader.has_news());
  CHECK(writer.all_released());
}

TEST_CASE("a full input ring refuses a message until the reader has released its slots") {
  const auto ring = std::make_unique<InputRing>();
  InputWriter writer(*ring);
  InputReader reader(*ring);
  std::uint64_t written = 0;
  while (written < InputRing::capacity - 1 && write(writer, 0, "old")) ++written;

  CHECK_FALSE(write(writer, 0, std::string(input_body_bytes + 1, 'x')));
  CHECK(write(writer, 0, std::string(input_body_bytes, 'x')));
  CHECK_FALSE(write(writer, 0, ""));

  const auto bodies = read_all(reader);
  REQUIRE(bodies.size() == InputRing::capacity);
  CHECK(bodies.front() == "old");
  CHECK_FALSE(write(writer, 0, "new"));
  reader.release();
  CHECK(write(writer, 0, "new"));
  CHECK(read_all(reader) == std::vector<std::string>{"new"});
}

TEST_CASE("messages after the one at which the visitor stops stay in the input ring") {
  const auto ring = std::make_unique<InputRing>();
  InputWriter writer(*ring);
  InputReader reader(*ring);
  write(writer, 0, "first");
  write(writer, 1, "second");
  CHECK(reader.read([](InputHeader, const char*) { return false; }));
  reader.release();

  InputReader successor(*ring);
  CHECK(read_all(successor) == std::vector<std::string>{"second"});
  CHECK(read_all(reader) == std::vector<std::string>{"second"});
}

TEST_CASE("a long message may straddle the end of the input ring and the wrap of its lap counter") {
  const std::uint64_t slots_before_wrap = GENERATE(0, 1, 2, 3, 4, 5);
  const auto ring = std::make_unique<InputRing>();
  age(*ring, UINT16_MAX * InputRing::capacity - slots_before_wrap);
  InputWriter writer(*ring);
  InputReader reader(*ring);
  CHECK_FALSE(reader.has_news());

  const std::string longest = body_for(83);
  REQUIRE(longest.size() == UINT8_MAX);
  write(writer, 0, longest);
  CHECK(read_all(reader) == std::vector{longest});

  Tally tally;
  for (std::uint32_t number = 0; number < InputRing::capacity;) {
    while (write(writer, number, body_for(number))) ++number;
    tally.take_from(reader);
    REQUIRE(tally.next == number);
  }
  CHECK(tally.faults == 0);
}

TEST_CASE("nothing of a message can be read before its first header is stored") {
  const auto ring = std::make_unique<InputRing>();
  InputWriter writer(*ring);
  InputReader reader(*ring);
  write(writer, 0, "whole");
  write(writer, 0, std::string(200, 'x'));
  ring->slot(1).header = 0;

  CHECK(read_all(reader) == std::vector<std::string>{"whole"});
  CHECK_FALSE(reader.has_news());
}

TEST_CASE("a header from no possible lap is corruption, and the messages before it are still read") {
  const auto ring = std::make_unique<InputRing>();
  InputWriter writer(*ring);
  InputReader reader(*ring);
  write(writer, 0, "sound");
  ring->slot(1).header = GENERATE(2, 1234, UINT16_MAX);

  int visits = 0;
  CHECK_FALSE(reader.read([&](InputHeader, const char*) { return ++visits != 0; }));
  CHECK(visits == 1);
}

TEST_CASE("an input ring between two threads loses, repeats and tears nothing") {
  constexpr std::uint32_t count = 100'000;
  const auto ring = std::make_unique<InputRing>();
  age(*ring, (UINT16_MAX - 3) * InputRing::capacity);
  InputReader reader(*ring);
  const std::jthread producer([writer = InputWriter(*ring)](const std::stop_token& stop) mutable {
    for (std::uint32_t number = 0; number < count && !stop.stop_requested(); ++number) {
      while (!write(writer, number, body_for(number)) && !stop.stop_requested()) std::this_thread::yield();
    }
  });

  Tally tally;
  while (tally.next < count && tally.faults == 0) tally.take_from(reader);
  CHECK(tally.faults == 0);
  CHECK(tally.next == count);
}

}  // namespace
}  // namespace tapeline::ipc
