#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace tapeline::testing {

// The paths in /dev/shm whose names start with the prefix.
inline std::vector<std::string> shared_files(const std::string& prefix) {
  std::vector<std::string> paths;
  for (const auto& file : std::filesystem::directory_iterator("/dev/shm")) {
    if (file.path().filename().string().starts_with(prefix)) paths.push_back(file.path());
  }
  return paths;
}

// A name that no other engine has. What is left under it in /dev/shm is removed with this object, or
// shortly after this process if that is killed.
class EngineName {
 public:
  EngineName() {
    static const std::string prefix = start_janitor();
    static int count = 0;
    text_ = prefix + std::to_string(++count) + "x";  // so that no name starts with another
  }
  EngineName(const EngineName&) = delete;
  EngineName& operator=(const EngineName&) = delete;
  ~EngineName() {
    std::error_code ignored;
    for (const std::string& path : files()) std::filesystem::remove(path, ignored);
  }

  const std::string& str() const { return text_; }
  std::vector<std::string> files() const { return shared_files("tapeline." + text_); }

 private:
  // The janitor reads a pipe that stays open for as long as this process lives. Returns the names' prefix.
  static std::string start_janitor() {
    const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
    std::string prefix = "test-" + std::to_string(getpid()) + "-" + std::to_string(now % 1'000'000) + "-";
    const std::string command =
        "exec setsid -f sh -c 'read line; sleep 1; rm -f /dev/shm/tapeline." + prefix + "*' >/dev/null 2>&1";
    if (popen(command.c_str(), "we") == nullptr) throw std::runtime_error("cannot start a shell");
    return prefix;
  }

  std::string text_;
};

}  // namespace tapeline::testing
