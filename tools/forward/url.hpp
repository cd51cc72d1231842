// An http or https URL. Any part that may be a secret is taken for one.
#pragma once

#include <string>

#include "feeders/secrets.hpp"

namespace tapeline::forward {

class Url {
 public:
  // Throws UsageError.
  explicit Url(std::string text);

  const std::string& text() const { return text_; }
  // Without the passwords that can be told for such, so that it outlasts a change of one.
  const std::string& identity() const { return identity_; }
  // It knows each form in which a server may have seen a part of the URL.
  const feeders::Redactor& redactor() const { return redactor_; }

 private:
  std::string text_;
  std::string identity_;
  feeders::Redactor redactor_;
};

}  // namespace tapeline::forward
