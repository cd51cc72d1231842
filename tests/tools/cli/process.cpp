#include "tests/tools/cli/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <sstream>

#include <fmt/format.h>

#include "engine/runtime/cores.hpp"

namespace tapeline::testing {
namespace {

int execute(Words& words, const ScratchDirectory& directory) {
  dup2(open(directory.path("input").c_str(), O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(open(directory.path("output").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDOUT_FILENO);
  dup2(open(directory.path("errors").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDERR_FILENO);
  setenv("XDG_STATE_HOME", directory.path("state").c_str(), 1);  // NOLINT(concurrency-mt-unsafe): in a fork
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  execvp(pointers.front(), pointers.data());
  return 127;
}

Words serve_command(const EngineName& name, const Words& options, std::size_t shards) {
  const std::vector cores(shards, runtime::allowed_cores().back());
  const bool stores = std::ranges::count(options, "--data") != 0;
  return tapeline(fmt::format("serve {} --idle sleep --name {} --cores {}", stores ? "" : "--ephemeral",
                              name.str(), fmt::join(cores, ",")),
                  options);
}

}  // namespace

Words tapeline(std::string_view line, const Words& more) {
  Words words{TAPELINE_PROGRAM};
  std::istringstream stream{std::string(line)};
  for (std::string word; stream >> word;) words.push_back(word);
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

Process::Process(const std::function<int()>& body)
    : ChildProcess([&] {
        prctl(PR_SET_PDEATHSIG, SIGKILL);  // which also ends one that is paused or hung
        return body();
      }) {}

Process::~Process() {
  if (!poll()) kill(id(), SIGKILL);
}

int Process::finish(std::chrono::seconds limit) {
  if (!eventually([&] { return poll().has_value(); }, limit))
    throw std::runtime_error("the process does not end");
  return *poll();
}

int Process::end_with(int signal) {
  if (!poll()) kill(id(), signal);
  return finish();
}

Command::Command(Words words, std::string_view input)
    : CommandFiles(input), Process([&] { return execute(words, directory); }) {}

void Command::wait_for_note(std::string_view text) const {
  if (eventually([&] { return errors().find(text) != std::string::npos; })) return;
  throw std::runtime_error(fmt::format("'{}' did not come on standard error, only: {}", text, errors()));
}

Finished run(const Words& words, std::string_view input) {
  Command command(words, input);
  const int status = command.finish();
  return {status, command.output(), command.errors()};
}

Server::Server(const EngineName& name, const Words& options, std::size_t shards)
    : Command(serve_command(name, options, shards)) {
  wait_for_note(" ready");
}

}  // namespace tapeline::testing
