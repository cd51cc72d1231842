#pragma once

#include <stdexcept>

namespace tapeline {

// Something could not be done. The message names the cause and, where there is one, the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The caller asked for something that can never work: a wrong argument, option or setting.
class UsageError : public Error {
 public:
  using Error::Error;
};

// The engine has started a new epoch, and may have lost records that carried positions. The Producer takes
// no more until it has been asked for resume_position().
class MustResume : public Error {
 public:
  using Error::Error;
};

}  // namespace tapeline
