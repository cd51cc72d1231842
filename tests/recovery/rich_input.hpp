// Input that leaves a mark on every part of an engine's state.
#pragma once

#include <tapeline/producer.hpp>

#include "tests/model/record.hpp"

namespace tapeline::testing {

// Several days of trades and bars, with late and replaced ones of any age, repeated trade ids, rejections,
// user ids of every length, and new assets throughout.
Records rich_input(std::uint64_t seed, std::size_t count);

enum class Positions { none, indexes };

// Returns send(record), for the record as a Trade or a Bar.
template <class Send>
auto with_record(Producer& producer, const Records& input, std::size_t index, Positions positions,
                 Send send) {
  const Record& record = input.at(index);
  const Asset asset = producer.asset(record.asset);
  const auto send_placed = [&](auto message) {
    if (positions == Positions::indexes) message.position = index;
    return send(message);
  };
  return record.bar ? send_placed(record.as_bar(asset)) : send_placed(record.as_trade(asset));
}

// The records [begin, end).
void publish_part(Producer& producer, const Records& input, std::size_t begin, std::size_t end,
                  Positions positions = Positions::indexes);

}  // namespace tapeline::testing
