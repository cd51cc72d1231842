// Other languages copy these layouts and numbers, so a change here breaks their programs.
#include <cstddef>
#include <cstdint>

#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wpadded"
#include <tapeline/tapeline.h>
#pragma GCC diagnostic pop

#include <tapeline/subscriber.hpp>

#include "ipc/layout.hpp"

namespace tapeline::c {

static_assert(sizeof(tapeline_error) == 512 && offsetof(tapeline_error, message) == 4);
static_assert(sizeof(tapeline_producer_options) == 40 && offsetof(tapeline_producer_options, give_up) == 24);
static_assert(sizeof(tapeline_subscriber_options) == 48 && offsetof(tapeline_subscriber_options, idle) == 40);
static_assert(sizeof(tapeline_trade) == 64 && offsetof(tapeline_trade, price) == 16 &&
              offsetof(tapeline_trade, user_id) == 48 && offsetof(tapeline_trade, flags) == 60);
static_assert(sizeof(tapeline_bar) == 80 && offsetof(tapeline_bar, open) == 24 &&
              offsetof(tapeline_bar, flags) == 72);
static_assert(sizeof(tapeline_counts) == 280 && offsetof(tapeline_counts, by_outcome) == 24);
static_assert(sizeof(tapeline_alert) == 424 && offsetof(tapeline_alert, shard) == 72 &&
              offsetof(tapeline_alert, view) == 104 && offsetof(tapeline_alert, user_id) == 288);
static_assert(sizeof(tapeline_candle) == 288 && offsetof(tapeline_candle, shard) == 72 &&
              offsetof(tapeline_candle, view) == 104 && offsetof(tapeline_candle, interval) == 232);
static_assert(sizeof(tapeline_average) == 168 && offsetof(tapeline_average, count) == 24 &&
              offsetof(tapeline_average, view) == 40);
static_assert(sizeof(tapeline_cursor) == 1376 && offsetof(tapeline_cursor, text) == 4);

// Each number has up to 20 digits, and then a separator or the NUL.
static_assert(sizeof(tapeline_cursor::text) >= (1 + ipc::max_shards) * 21);

static_assert(TAPELINE_OUTCOME_COUNT == outcome_count &&
              sizeof(tapeline_counts::by_outcome) >= sizeof(Counts::by_outcome));
static_assert(Idle{TAPELINE_IDLE_ADAPTIVE} == Idle::adaptive && Idle{TAPELINE_IDLE_SPIN} == Idle::spin &&
              Idle{TAPELINE_IDLE_SLEEP} == Idle::sleep);
static_assert(EngineState{TAPELINE_ENGINE_RUNNING} == EngineState::running &&
              EngineState{TAPELINE_ENGINE_STALLED} == EngineState::stalled &&
              EngineState{TAPELINE_ENGINE_STOPPED} == EngineState::stopped &&
              EngineState{TAPELINE_ENGINE_DEAD} == EngineState::dead);

}  // namespace tapeline::c
