#include "ipc/c/calls.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include <tapeline/error.hpp>

namespace tapeline::c {
namespace {

class GaveUp : public Error {
 public:
  GaveUp() : Error("the call was given up while it waited") {}
};

// So that a cut leaves whole UTF-8 characters.
std::string_view first_bytes(std::string_view text, std::size_t most) {
  if (text.size() <= most) return text;
  while (most > 0 && (text[most] & 0xC0) == 0x80) --most;
  return text.substr(0, most);
}

}  // namespace

tapeline_status report(const std::exception& exception, tapeline_error* error) {
  if (error != nullptr) {
    const std::string_view message = first_bytes(exception.what(), sizeof error->message - 1);
    error->message_size = static_cast<std::uint32_t>(message.size());
    *std::ranges::copy(message, error->message).out = '\0';
  }
  if (dynamic_cast<const UsageError*>(&exception)) return TAPELINE_MISUSE;
  if (dynamic_cast<const MustResume*>(&exception)) return TAPELINE_MUST_RESUME;
  if (dynamic_cast<const GaveUp*>(&exception)) return TAPELINE_GAVE_UP;
  return TAPELINE_FAILED;
}

void throw_null(const char* argument) {
  throw UsageError("the argument '" + std::string(argument) + "' is NULL");
}

EngineTimeout timeout_from(std::int64_t timeout_ns) {
  if (timeout_ns < 0) throw UsageError("the option timeout_ns is negative; 0 waits for ever");
  return timeout_ns == 0 ? EngineTimeout() : std::chrono::nanoseconds(timeout_ns);
}

WhileWaiting while_waiting_from(tapeline_give_up give_up, void* context) {
  if (give_up == nullptr) return {};
  return [=] {
    if (give_up(context) != 0) throw GaveUp();
  };
}

}  // namespace tapeline::c

const char* tapeline_version() { return TAPELINE_VERSION; }

const char* tapeline_status_name(tapeline_status status) {
  constexpr std::array names{"gave_up", "must_resume", "misuse", "failed",
                             "ok",      "no_result",   "full",   "no_engine"};
  const bool is_known = status >= TAPELINE_GAVE_UP && status <= TAPELINE_NO_ENGINE;
  return is_known ? names.at(status - TAPELINE_GAVE_UP) : "unknown";
}
