#include "ipc/c/handles.hpp"

#include <string>
#include <utility>

namespace tapeline::c {
namespace {

// Far from any small number that is passed by mistake.
constexpr tapeline_handle first_handle = tapeline_handle{1} << 48;
constinit std::atomic<tapeline_handle> next_handle = first_handle;

// It takes no lock, which a fork could leave held.
tapeline_handle claim_slot() {
  for (std::size_t tries = 0; tries < most_handles; ++tries) {
    const tapeline_handle handle = next_handle++;
    tapeline_handle expected = Slot::vacant;
    if (slot_of(handle).handle.compare_exchange_strong(expected, Slot::changing)) return handle;
  }
  throw Error("a process may have " + std::to_string(most_handles) + " handles open; close some");
}

void close(tapeline_handle handle) {
  Slot& slot = checked(slot_of(handle), handle);
  ipc::SoleUse& guard = *slot.guard;
  if (guard.is_inherited()) {
    if (!slot.handle.compare_exchange_strong(handle, Slot::changing)) throw_not_open(handle);
    // A call that another thread was making may have left the child's copy half changed.
    if (guard.was_forked_in_a_call()) return;
  } else {
    const Borrowed last_call(handle);
    slot.handle = Slot::changing;
  }
  const std::unique_ptr<Client> client(std::exchange(slot.client, nullptr));
  slot.handle = Slot::vacant;
}

}  // namespace

tapeline_handle add_to_table(Client client) {
  // Whatever may throw comes before the claim.
  auto owned = std::make_unique<Client>(std::move(client));
  auto spare_guard = std::make_unique<ipc::SoleUse>("handle");
  const tapeline_handle handle = claim_slot();
  Slot& slot = slot_of(handle);
  if (slot.guard == nullptr || slot.guard.load()->is_inherited()) slot.guard = spare_guard.release();
  slot.client = owned.release();
  slot.handle = handle;
  return handle;
}

void throw_not_open(tapeline_handle handle) {
  const bool was_given_out = handle >= first_handle && handle < next_handle;
  throw UsageError(was_given_out ? "this handle has been closed"
                                 : std::to_string(handle) + " is not a handle that an open call returned");
}

void throw_wrong_kind(const Client& client) {
  constexpr std::array kinds{"a producer", "a subscriber to alerts", "a subscriber to candles",
                             "a subscriber to averages"};
  throw UsageError("this handle is " + std::string(kinds.at(client.index())) +
                   ", which is the wrong kind for this call");
}

}  // namespace tapeline::c

using namespace tapeline;

tapeline_status tapeline_close(tapeline_handle client, tapeline_error* error) {
  return c::status_of(error, [&] {
    if (client != 0) c::close(client);
  });
}

tapeline_status tapeline_new_epochs(tapeline_handle client, uint64_t* count, tapeline_error* error) {
  return c::status_of(error, [&] {
    uint64_t& result = c::required(count, "count");
    result = std::visit([](const auto& any) { return any.new_epochs(); }, c::Borrowed(client).client());
  });
}
