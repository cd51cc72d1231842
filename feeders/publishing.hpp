// Sends a source's records to an engine.
#pragma once

#include <span>
#include <vector>

#include <tapeline/producer.hpp>

#include "feeders/source.hpp"

namespace tapeline::feeders {

// Turns a source's asset numbers into a producer's assets.
class AssetBinder {
 public:
  AssetBinder(const Source& source, Producer& producer) : source_(&source), producer_(&producer) {}

  template <class Record>
  std::span<Record> bind(std::span<Record> records) {
    for (Record& record : records) {
      const std::uint32_t index = record.asset.index;
      if (index >= assets_.size() || assets_[index] == Asset{}) [[unlikely]]
        introduce(index);
      record.asset = assets_[index];
    }
    return records;
  }

 private:
  void introduce(std::uint32_t index);

  const Source* source_;
  Producer* producer_;
  std::vector<Asset> assets_;
};

// With neither a rate nor a speed, as fast as the engine takes them.
struct Pace {
  double rate = 0;         // records per second
  double speed = 0;        // recorded seconds per second
  bool stamp_now = false;  // gives each record the time at which it is sent
};

void publish_all(Source& source, Producer& producer, Pace pace = {});

}  // namespace tapeline::feeders
