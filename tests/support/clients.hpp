// Short ways to publish and to receive.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <tapeline/tapeline.hpp>

#include "ipc/status.hpp"
#include "tests/model/record.hpp"
#include "tests/support/eventually.hpp"

namespace tapeline::testing {

inline void publish(Producer& producer, std::span<const Record> records) {
  for (const Record& record : records) {
    const Asset asset = producer.asset(record.asset);
    record.bar ? producer.publish(record.as_bar(asset)) : producer.publish(record.as_trade(asset));
  }
}

// All that is waiting.
template <class Result>
std::vector<Result> drain(Subscriber<Result>& subscriber) {
  std::vector<Result> results;
  while (const auto result = subscriber.poll()) results.push_back(*result);
  return results;
}

template <class Result>
Result next(Subscriber<Result>& subscriber) {
  const auto result = subscriber.wait(patience);
  if (!result) throw std::runtime_error("no result came");
  return *result;
}

// Blank for a feed that the engine does not know.
inline ipc::FeedStatus status_of_feed(const std::string& engine, std::string_view feed) {
  ipc::EngineStatus status;
  // On a busy machine an engine can be stalled for a moment.
  if (!eventually([&] { return (status = ipc::fetch_status(engine)).state == EngineState::running; })) {
    throw std::runtime_error("the engine gives no status");
  }
  for (const ipc::FeedStatus& known : status.feeds) {
    if (known.name == feed) return known;
  }
  return {};
}

}  // namespace tapeline::testing
