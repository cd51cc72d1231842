#pragma once

#include <tapeline/subscriber.hpp>

#include "ipc/packed_results.hpp"
#include "ipc/result_messages.hpp"

namespace tapeline::ipc {

// An alert as it came off the ring, good until the subscriber's next call. It is decoded right where it is
// wanted: it is large, so a copy would show in the latency.
struct DeliveredAlert {
  const Delivery* delivery = nullptr;

  template <AlertLike Result>
  Result as() const {
    Result alert;
    decode(delivery->message, alert);
    alert.shard = delivery->shard;
    alert.seq = delivery->seq;
    return alert;
  }

  operator Alert() const { return as<Alert>(); }
};

}  // namespace tapeline::ipc

// For the C API, which wants it in a struct of its own.
extern template class tapeline::Subscriber<tapeline::ipc::DeliveredAlert>;
