// A reader that waited for more than it was given would hang these tests.
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <random>
#include <thread>

#include <fmt/core.h>

#include "tests/feeders/files/reading.hpp"

namespace tapeline::testing {
namespace {

class Pipe {
 public:
  Pipe() { REQUIRE(::pipe(ends_.data()) == 0); }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close();
    ::close(ends_[0]);
  }

  std::string path() const { return fmt::format("/dev/fd/{}", ends_[0]); }
  int reading_end() const { return ends_[0]; }

  void write(std::string_view text) const {
    if (::write(ends_[1], text.data(), text.size()) != std::ssize(text)) std::abort();
  }

  void close() {
    if (ends_[1] >= 0) ::close(std::exchange(ends_[1], -1));
  }

 private:
  std::array<int, 2> ends_{};
};

TEST_CASE("each row comes out of a pipe at once, and a quiet pipe does not hold up the end") {
  const auto [start, row] = GENERATE(table<std::string, std::string>({
      {"time,price\n", "{0},{0}\n"},
      {"time;price\r\n", "{0};\"{0}\"\r\n"},
      {"{\"result\":null}\n", "{{\"time\":{0},\"price\":{0}}}\n"},
  }));
  const Pipe pipe;
  feeders::FileSource source({.paths = {pipe.path()}, .asset = "X"});
  pipe.write(start);
  for (int second = 30; second > 10; --second) {
    pipe.write(fmt::format(fmt::runtime(row), second));
    REQUIRE(describe(source.next(), source) == Lines{fmt::format("1970-01-01T00:00:{0} X {0} -", second)});
  }
  CHECK(source.progress().total == 0);
}

TEST_CASE("a pipe is read the same however its bytes arrive") {
  std::string text = "\xEF\xBB\xBFTitle\r\ntime,asset,price,user_id\r\n";
  for (int row = 0; row < 300; ++row) {
    text += fmt::format("{:02}/02/2024,X,{},\"a\r\n\"\"b\"\r\n", 1 + row / 20, row == 250 ? "bad" : "1.5");
  }
  const Reading from_file = read_text(text);
  REQUIRE(from_file.records.size() == 299);
  if (const std::string format = GENERATE("", "gzip", "zip", "zstd", "xz"); !format.empty())
    text = compress(format, {{"a", text}});

  Pipe pipe;
  const std::jthread writer([&] {
    std::mt19937 random(6);
    for (std::size_t offset = 0, size = 1; offset < text.size(); offset += size, size = 1 + random() % 40) {
      pipe.write(std::string_view(text).substr(offset, size));
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    pipe.close();
  });
  const Reading reading = read_all({.paths = {pipe.path()}});
  CHECK(reading.records == from_file.records);
  CHECK_THAT(reading.reports.back(), ContainsSubstring(":503: the price 'bad'"));
}

TEST_CASE("standard input is taken in the order it comes, and its bars last a minute") {
  Pipe pipe;
  pipe.write("time,open,high,low,close\n7200,1,1,1,1\n3600,2,2,2,2\n");
  pipe.close();
  const int saved = ::dup(STDIN_FILENO);
  ::dup2(pipe.reading_end(), STDIN_FILENO);
  const Reading reading = read_all({.paths = {"-"}, .asset = "X"});
  ::dup2(saved, STDIN_FILENO);
  ::close(saved);
  CHECK(reading.records == Lines{"1970-01-01T02:00:00 X 1m 1 1 1 1 0", "1970-01-01T01:00:00 X 1m 2 2 2 2 0"});
  CHECK_THAT(reading.reports.at(0), ContainsSubstring("stdin: ") && ContainsSubstring("--bar-length"));
}

TEST_CASE("a stream in which nothing matches says so while it is still open") {
  const Pipe pipe;
  for (int message = 0; message < 200; ++message) pipe.write("{\"p\":1}\n");
  std::string said;
  const auto answer = [&](std::string_view message) {
    said = message;
    pipe.write("{\"time\":1,\"price\":1}\n");
  };
  feeders::FileSource source({.paths = {pipe.path()}, .asset = "X", .report = answer});
  CHECK(source.next().size() == 1);
  CHECK_THAT(said, ContainsSubstring("--columns"));
  CHECK(source.skipped_messages() == 200);
}

}  // namespace
}  // namespace tapeline::testing
