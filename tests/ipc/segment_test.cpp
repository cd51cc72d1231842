#include "ipc/segment.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <future>

#include "ipc/control.hpp"
#include "ipc/layout.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/engine_name.hpp"

namespace tapeline::ipc {
namespace {

struct Named {
  testing::EngineName engine;
  std::string name = engine_segment_name(engine.str());

  std::optional<Segment> create(const Access& access = {}) const {
    return Segment::create(name, 8'192, access);
  }
  std::optional<Segment> open() const { return Segment::open(name, Segment::Mode::read_only); }
};

char& first_byte(const std::optional<Segment>& segment) {
  return *static_cast<char*>(segment.value().data());
}

TEST_CASE_METHOD(Named, "a new segment is zeroed, and those who open it see what is written") {
  CHECK_FALSE(open());
  const auto made = create();
  const auto opened = open();
  REQUIRE(opened);
  CHECK(opened->size() == 8'192);
  CHECK(std::count(&first_byte(opened), &first_byte(opened) + 8'192, 0) == 8'192);
  first_byte(made) = 'x';
  CHECK(first_byte(opened) == 'x');
}

TEST_CASE_METHOD(Named, "a segment is private unless a group is named, whatever the umask") {
  const mode_t usual_mask = umask(GENERATE(0, 0277));
  const bool for_group = GENERATE(false, true);
  const auto made = create(for_group ? Access{getegid()} : Access{});
  umask(usual_mask);

  struct stat status {};
  REQUIRE(stat(shared_path(name).c_str(), &status) == 0);
  CHECK((status.st_mode & 0777) == (for_group ? 0660 : 0600));
}

TEST_CASE_METHOD(Named, "a segment that is still being made cannot be opened") {
  std::ofstream(shared_path(name)).flush();
  CHECK_FALSE(open());
}

TEST_CASE_METHOD(Named, "a segment is held until its holder ends, whoever else opens and closes it") {
  const auto made = create();
  auto holder = Segment::open(name, Segment::Mode::read_write);
  CHECK_FALSE(made->is_held_by_another());
  holder->hold();
  CHECK_FALSE(holder->is_held_by_another());
  CHECK_THROWS_WITH(Segment::open(name, Segment::Mode::read_write)->hold(), ContainsSubstring("is held"));
  CHECK(made->is_held_by_another());
  holder.reset();
  CHECK_FALSE(made->is_held_by_another());
}

TEST_CASE_METHOD(Named,
                 "a segment is replaced only once its creator has gone, and old readers keep the old") {
  auto first = create();
  first_byte(first) = 'x';
  auto old_reader = open();
  CHECK_FALSE(create());

  first.reset();
  const auto second = create();
  REQUIRE(second);
  CHECK(first_byte(open()) == 0);
  CHECK(first_byte(old_reader) == 'x');

  old_reader->remove();
  CHECK(open());
}

TEST_CASE_METHOD(Named, "a removed segment stays mapped and leaves no file") {
  auto made = create();
  const auto opened = open();
  made->remove();
  first_byte(made) = 'x';
  CHECK(first_byte(opened) == 'x');
  CHECK(engine.files().empty());
}

TEST_CASE_METHOD(Named, "of several who race to replace a stale segment exactly one wins") {
  for (int round = 0; round < 50; ++round) {
    std::array<std::future<std::optional<Segment>>, 4> racers;
    for (auto& racer : racers) racer = std::async(std::launch::async, [&] { return create(); });
    for (auto& racer : racers) racer.wait();
    REQUIRE(std::ranges::count_if(racers, [](auto& racer) { return racer.get().has_value(); }) == 1);
  }
}

TEST_CASE_METHOD(Named, "the control socket carries an answer, a refusal, or the news that there is none") {
  CHECK_FALSE(Connection::to_engine(engine.str()));
  {
    Listener listener(engine.str(), {});
    auto client = Connection::to_engine(engine.str());
    auto server = listener.accept(1'000);
    REQUIRE((client && server));

    server->send(PacketKind::data, "one");
    server->send(PacketKind::data);
    server->send(PacketKind::done);
    CHECK(client->ask(PacketKind::join, "feed") == std::vector<std::string>{"one", ""});
    const Packet request = server->receive().value();
    CHECK((request.kind == PacketKind::join && request.payload == "feed"));

    server->send(PacketKind::failed, "because");
    CHECK_THROWS_WITH(client->ask(PacketKind::status), "because");

    server->send(PacketKind::data, "half an answer");
    server.reset();
    CHECK_FALSE(client->ask(PacketKind::status));
  }
  CHECK(engine.files().empty());
}

}  // namespace
}  // namespace tapeline::ipc
