// Real processes for tests. None outlives its object, or the test program.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/engine_name.hpp"
#include "tests/support/eventually.hpp"
#include "tests/support/scratch_directory.hpp"
#include "tools/cli/child_process.hpp"

namespace tapeline::testing {

using Words = std::vector<std::string>;

// The program under test, then the words of `line`, then `more` as they are.
Words tapeline(std::string_view line, const Words& more = {});

// A fork of the test program.
class Process : public cli::ChildProcess {
 public:
  explicit Process(const std::function<int()>& body);
  ~Process();

  // Both return the exit status, which is 128 plus the signal if one ended it.
  int finish(std::chrono::seconds limit = patience);
  int end_with(int signal);
};

// What a Command needs before its process starts.
class CommandFiles {
 protected:
  explicit CommandFiles(std::string_view input) { directory.write("input", input); }
  ScratchDirectory directory;
};

// A program whose standard streams are files.
class Command : private CommandFiles, public Process {
 public:
  explicit Command(Words words, std::string_view input = {});

  std::string output() const { return directory.read("output"); }
  std::string errors() const { return directory.read("errors"); }
  // Throws unless the text comes on standard error.
  void wait_for_note(std::string_view text) const;
};

struct Finished {
  int status = 0;
  std::string output;
  std::string errors;
};

Finished run(const Words& words, std::string_view input = {});

// `tapeline serve`, once it is ready. Its shards nap and share one core, so it runs anywhere.
// It is ephemeral unless the options hold "--data".
class Server : public Command {
 public:
  explicit Server(const EngineName& name, const Words& options = {}, std::size_t shards = 1);
};

}  // namespace tapeline::testing
