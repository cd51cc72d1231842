// The clients that C callers have open.
//
// A handle is a serial number, whose remainder picks a slot in a table. Slots and their guards are never
// freed, so any number can be looked up at any time, even while another thread closes it.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <variant>

#include <tapeline/tapeline.h>
#include <tapeline/tapeline.hpp>

#include "ipc/c/calls.hpp"
#include "ipc/delivered_alert.hpp"
#include "ipc/sole_use.hpp"

namespace tapeline::c {

// A producer, with room to convert a part of an array in.
struct Publisher : Producer {
  template <class Record>
  using Batch = std::array<Record, 64>;

  using Producer::Producer;

  std::unique_ptr<Batch<Trade>> trades = std::make_unique<Batch<Trade>>();
  std::unique_ptr<Batch<Bar>> bars = std::make_unique<Batch<Bar>>();
};

using Client =
    std::variant<Publisher, Subscriber<ipc::DeliveredAlert>, Subscriber<Candle>, Subscriber<Average>>;

struct alignas(32) Slot {
  static constexpr tapeline_handle vacant = 0;
  static constexpr tapeline_handle changing = 1;  // while one thread fills or empties the slot

  // Stored with release, and loaded with acquire: whoever finds a handle here sees its client.
  std::atomic<tapeline_handle> handle = vacant;
  std::atomic<ipc::SoleUse*> guard = nullptr;
  Client* client = nullptr;
};

inline constexpr std::size_t most_handles = 4096;
[[gnu::visibility("hidden")]] inline constinit std::array<Slot, most_handles> slots;

[[noreturn]] void throw_not_open(tapeline_handle handle);
[[noreturn]] void throw_wrong_kind(const Client& client);

inline Slot& slot_of(tapeline_handle handle) { return slots[handle % most_handles]; }

inline Slot& checked(Slot& slot, tapeline_handle handle) {
  if (handle <= Slot::changing || slot.handle.load(std::memory_order_acquire) != handle) [[unlikely]]
    throw_not_open(handle);
  return slot;
}

// Keeps a handle's client open, and to this thread, for one call. Throws UsageError.
class Borrowed {
 public:
  explicit Borrowed(tapeline_handle handle) : Borrowed(slot_of(handle), handle) {}

  Client& client() const { return client_; }

  template <class Kind>
  Kind& as() const {
    if (!std::holds_alternative<Kind>(client_)) [[unlikely]]
      throw_wrong_kind(client_);
    return std::get<Kind>(client_);
  }

 private:
  // The handle is checked before the turn, so that a stale one does not disturb the slot's next client,
  // and after it, since a close may come in between.
  Borrowed(Slot& slot, tapeline_handle handle)
      : turn_(*checked(slot, handle).guard.load(std::memory_order_acquire)),
        client_(*checked(slot, handle).client) {}

  ipc::SoleUse::Turn turn_;
  Client& client_;
};

tapeline_handle add_to_table(Client client);

// `make` turns the options into a client.
template <class Options, class Make>
tapeline_status open(const Options* options, tapeline_handle* handle, tapeline_error* error, Make make) {
  return status_of(error, [&] {
    required(handle, "handle") = 0;
    *handle = add_to_table(make(options != nullptr ? *options : Options{}));
  });
}

}  // namespace tapeline::c
