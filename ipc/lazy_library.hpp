// A shared library that is loaded only by the command that uses it. libcurl and librdkafka bring dozens of
// others, which would slow the start of every command and sit in the engine's memory.
#pragma once

#include <dlfcn.h>

#include <string>

#include <tapeline/error.hpp>

namespace tapeline {

class LazyLibrary {
 public:
  // It stays loaded. Throws Error.
  explicit LazyLibrary(const char* soname) : handle_(found(dlopen(soname, RTLD_NOW))) {}

  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(found(dlsym(handle_, name)));
  }

 private:
  static void* found(void* address) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread
    if (address == nullptr) throw Error(std::string("cannot load a library: ") + dlerror());
    return address;
  }

  void* handle_;
};

}  // namespace tapeline

// In a class that has a LazyLibrary named `library`: a member with the function's own name and type.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration
#define TAPELINE_LAZY_FUNCTION(name) decltype(::name)* name = library.function<decltype(::name)>(#name)
