// An http or https URL. All of it is taken for a secret.
#pragma once

#include <string>

#include "tools/forward/secrets.hpp"

namespace tapeline::forward {

class Url {
 public:
  // Throws UsageError.
  explicit Url(std::string text);

  const std::string& text() const { return text_; }
  // Without the passwords that can be told for such, so that it outlasts a change of one.
  const std::string& identity() const { return identity_; }
  // It knows each form in which a server may have seen a part of the URL.
  const Redactor& redactor() const { return redactor_; }

 private:
  std::string text_;
  std::string identity_;
  Redactor redactor_;
};

}  // namespace tapeline::forward
