// What each kind of destination makes of its settings.
#pragma once

#include <memory>
#include <string>

#include "tools/forward/destination.hpp"

namespace tapeline::forward {

struct Route {
  std::unique_ptr<Destination> destination;
  // Tells this destination from others of its kind, for the default cursor. Only a hash of it is kept.
  std::string identity;
};

}  // namespace tapeline::forward
