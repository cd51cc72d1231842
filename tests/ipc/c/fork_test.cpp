// A forked child can neither use nor harm its parent's clients.
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <functional>
#include <utility>

#include "tests/ipc/c/c_clients.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

// A process that runs the body, which returns whether all went well. It is killed with this object.
class Child {
 public:
  explicit Child(const std::function<bool()>& body, pid_t (*split)() = fork) : pid_(split()) {
    if (pid_ < 0) throw std::runtime_error("cannot fork");
    if (pid_ != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    try {
      _exit(body() ? 0 : 1);
    } catch (...) {
      _exit(2);
    }
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (pid_ == 0) return;
    send(SIGKILL);
    succeeds();
  }

  void send(int signal) const { kill(pid_, signal); }

  bool succeeds() {
    int status = -1;
    waitpid(std::exchange(pid_, 0), &status, 0);
    return status == 0;
  }

 private:
  pid_t pid_;
};

bool linger() {
  std::this_thread::sleep_for(4 * patience);
  return true;
}

// The engine has a process of its own, so that this one has no other threads when it forks.
struct Served {
  TestEngine engine;
  Child server{[this] {
    engine.start(every_trade_alerts());
    return linger();
  }};
};

bool is_refused(const std::function<void()>& call) {
  try {
    call();
    return false;
  } catch (const UsageError& error) {
    return std::string(error.what()).find("before a fork") != std::string::npos;
  }
}

TEST_CASE_METHOD(Served, "a child's calls are refused, it opens its own clients, and the parent goes on") {
  std::optional producer = engine.producer("desk");
  std::optional alerts = engine.subscriber<Alert>();
  const Asset asset = producer->asset("X");
  const std::uint64_t before = GENERATE(1, 200);  // enough for this thread to be favoured
  publish_numbered(*producer, "X", 0, before);

  CHECK(Child([&] {
          const bool refused = is_refused([&] { producer->publish(numbered_trade(asset, 0)); }) &&
                               is_refused([&] { producer->flush(); }) && is_refused([&] { alerts->poll(); });
          alerts.reset();
          producer = engine.producer("child");
          publish_numbered(*producer, "Y", 0, 200);
          return refused && producer->flush().applied() == 200;
        }).succeeds());

  CHECK_THROWS_WITH(engine.producer("desk"), ContainsSubstring("already open"));
  publish_numbered(*producer, "X", before, 300);
  CHECK(producer->flush().applied() == 300);
  AlertAudit audit;
  audit.drain(*alerts);
  CHECK((audit.received == 500 && audit.is_clean()));
}

TEST_CASE_METHOD(Served, "a child may close an inherited C handle, and open others in its place") {
  const Handle feed(tapeline_open_producer, engine, {.feed = "desk"});
  const tapeline_trade trade = plain_trade(*feed);
  CHECK(Child([&] {
          const std::string refusal = said(tapeline_publish_trade, *feed, &trade);
          must(tapeline_close, *feed);
          for (int opened = 0; opened < 4096; ++opened)
            got(tapeline_missed, *Handle(tapeline_open_alerts, engine));
          return refusal.starts_with("misuse: this handle was opened before a fork") &&
                 said(tapeline_close, *feed) == "misuse: this handle has been closed";
        }).succeeds());
  must(tapeline_publish_trade, *feed, &trade);
  CHECK(applied_by(*feed) == 1);
}

TEST_CASE_METHOD(Served, "a child that was forked during a call may close its C handle") {
  tapeline_handle handle = 0;
  const auto fork_and_close = [](void* context) {
    const tapeline_handle inherited = *static_cast<tapeline_handle*>(context);
    if (inherited == 0) return 0;  // still opening
    CHECK(Child([&] {
            return said(tapeline_close, inherited) == "ok" && said(tapeline_close, inherited) != "ok";
          }).succeeds());
    return 1;
  };
  const Handle alerts(tapeline_open_alerts, engine, {.give_up = fork_and_close, .context = &handle});
  handle = *alerts;
  tapeline_alert alert;
  CHECK(tapeline_wait_alert(handle, INT64_MAX, &alert, nullptr) == TAPELINE_GAVE_UP);
  CHECK(said(tapeline_poll_alert, handle, &alert) == "no_result");
}

TEST_CASE_METHOD(Served, "a feed's name is free once the parent closes it, although the child lives") {
  // The system call alone runs no handlers, like a child that has not had its first turn on a core.
  const auto bare_fork = [] { return static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)); };
  std::optional producer = engine.producer("desk");
  const Child child(linger, GENERATE(true, false) ? +bare_fork : fork);
  producer.reset();
  CHECK_NOTHROW(engine.producer("desk"));
}

TEST_CASE_METHOD(Served, "a feed's name is free once the parent is killed, although the child lives") {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  char byte = 0;
  Child parent([&] {
    const Producer producer = engine.producer("desk");
    if (fork() != 0) return raise(SIGKILL) == 0;
    close(ends[1]);
    return read(ends[0], &byte, 1) == 1;
  });
  close(ends[0]);
  CHECK_FALSE(parent.succeeds());
  CHECK_NOTHROW(engine.producer("desk"));
  CHECK(write(ends[1], &byte, 1) == 1);  // so the child was still there to read it
  close(ends[1]);
}

TEST_CASE_METHOD(Served,
                 "a child that reuses the numbers of its descriptors passes them on to its own child") {
  const Producer producer = engine.producer();
  constexpr int numbers = 64;
  // A stand-in would have FD_CLOEXEC.
  const auto all_are_reused = [] {
    for (int number = 3; number < numbers; ++number) {
      if (fcntl(number, F_GETFD) != 0) return false;
    }
    return true;
  };
  CHECK(Child([&] {
          const int null = open("/dev/null", O_RDONLY);
          for (int number = 3; number < numbers; ++number) dup2(null, number);
          return Child(all_are_reused).succeeds();
        }).succeeds());
}

TEST_CASE_METHOD(Served, "a stalled engine makes a C try_publish say that the ring is full") {
  const Handle feed(tapeline_open_producer, engine);
  const tapeline_trade trade = plain_trade(*feed);
  server.send(SIGSTOP);
  std::string text = "ok";
  while (text == "ok") text = said(tapeline_try_publish_trade, *feed, &trade);
  CHECK(text == "full");
  server.send(SIGCONT);
  CHECK(applied_by(*feed) == got(tapeline_published, *feed));
}

}  // namespace
}  // namespace tapeline::testing
