// The `forward` command, for any kind of destination.
#pragma once

#include <string>

#include "tools/forward/forwarder.hpp"
#include "tools/forward/route.hpp"

namespace tapeline::cli {

struct ForwardArguments {
  std::string kind;
  forward::Options options;
  std::string cursor_path;  // empty for the usual place
};
int forward_to(const forward::Route& route, const ForwardArguments& arguments);

}  // namespace tapeline::cli
