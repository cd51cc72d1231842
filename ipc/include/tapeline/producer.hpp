#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <tapeline/error.hpp>
#include <tapeline/options.hpp>
#include <tapeline/records.hpp>

namespace tapeline {

struct ProducerOptions {
  std::string engine = "default";
  // Shown in alerts and counters. One producer at a time may use a name, and trade ids are compared
  // within it. A producer without a name is a feed of its own.
  std::string feed{};
  EngineTimeout timeout{};
  WhileWaiting while_waiting{};
};

enum class PublishStatus {
  published,
  full,       // the engine is behind; nothing was written
  no_engine,  // the ring is full and no engine is running; nothing was written
};

// Publishes trades and bars to an engine on this host. It takes one call at a time, and only in the
// process that opened it: a second thread's call, or a forked child's, throws UsageError and changes nothing.
//
// Each asset's records are applied in the order published. The engine checks them, and flush() tells
// what became of them. Once a record is published, killing the producer or an engine with storage neither
// loses nor repeats it, and the producer carries on through the engine's restart.
class Producer {
 public:
  // Waits for the engine.
  explicit Producer(ProducerOptions options = {});
  Producer(Producer&& other) noexcept;
  Producer& operator=(Producer&& other) noexcept;
  // The engine, or its successor, still applies all that was published. Only what an ephemeral one has
  // left unread is lost; flush() first to wait for the next.
  ~Producer();

  // The same name always gives the same Asset. Throws UsageError unless it is 1 to 64 bytes.
  Asset asset(std::string_view name);

  [[nodiscard]] PublishStatus try_publish(const Trade& trade);
  [[nodiscard]] PublishStatus try_publish(const Bar& bar);

  // These wait while the ring is full.
  void publish(const Trade& trade);
  void publish(const Bar& bar);
  void publish(std::span<const Trade> trades);
  void publish(std::span<const Bar> bars);

  // Waits until the engine has dealt with every earlier record, published the alerts and closed candles
  // that follow from them, and has them on disk. Returns the outcomes of all of this producer's records.
  Counts flush();

  // A record may carry its position in its source, such as a row number or a Kafka offset. Positions must
  // rise strictly, and the engine drops as a duplicate any record whose position it has passed.
  // This asks the engine where to go on: it holds every record below the position returned.
  std::uint64_t resume_position();
  // The source is the feed itself, which must then have a name, until this selects another. Any producer
  // that selects the same key, which is not 0, shares its positions.
  void select_source(std::uint64_t key);
  // Says that the source has no more records below this position, as after input that held none. It also
  // lets a quiet feed learn of a new epoch, by MustResume.
  void advance_to(std::uint64_t position);

  std::uint64_t published() const;
  // How often this producer has gone over to an engine that may lack some of its earlier records.
  std::uint64_t new_epochs() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tapeline
