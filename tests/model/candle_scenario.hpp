#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/views/settings.hpp"
#include "tests/model/record.hpp"

namespace tapeline::testing {

struct CandleScenario {
  views::CandleSettings view;
  Records records;
};

// A random view, and records around a change of its zone's clock: bars of mixed lengths, then trades, with
// ties, replacements and late arrivals of both. Some overlap, and are to be rejected.
CandleScenario random_candle_scenario(std::uint64_t seed, std::size_t bars, std::size_t trades);

}  // namespace tapeline::testing
