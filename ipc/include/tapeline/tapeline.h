// The client library in C99. Each call does what its namesake in producer.hpp or subscriber.hpp does.
//
// Start every struct that you fill in from zeros, which are the defaults. No struct has hidden padding.
// A call keeps no pointer that it is given, except `give_up` and its `context`.
#ifndef TAPELINE_TAPELINE_H
#define TAPELINE_TAPELINE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Such as "1.2.3". Text that a function returns is never NULL and never freed.
const char* tapeline_version(void);

// ---- Statuses

typedef int32_t tapeline_status;
enum {
  TAPELINE_OK = 0,
  // Nothing was done, and the same call may succeed later.
  TAPELINE_NO_RESULT = 1,  // from a poll or a wait
  TAPELINE_FULL = 2,       // from try_publish: the engine is behind
  TAPELINE_NO_ENGINE = 3,  // from try_publish: the ring is full and no engine is running
  // Errors, which come with a message.
  TAPELINE_FAILED = -1,       // such as when no engine came within the timeout
  TAPELINE_MISUSE = -2,       // a wrong argument or handle, a second thread, or a forked child
  TAPELINE_MUST_RESUME = -3,  // records may be lost; go on from tapeline_resume_position()
  TAPELINE_GAVE_UP = -4       // `give_up` said so; the client stays usable
};
const char* tapeline_status_name(tapeline_status status);

// The last argument of each call that can fail. It may be NULL, and is written only for a negative status.
typedef struct tapeline_error {
  uint32_t message_size;
  char message[508];  // ends with NUL, and is cut short if need be
} tapeline_error;

// ---- Clients

// A producer or a subscriber. It takes one call at a time, from any thread of the process that opened it.
// No value is ever given out twice, and none is 0.
typedef uint64_t tapeline_handle;

// Runs again and again while a call waits, on that call's thread. Anything but 0 gives the call up.
typedef int32_t (*tapeline_give_up)(void* context);

// Does nothing for 0. It is refused while another call is using the handle, which then stays open.
// In a forked child it leaves the parent's client alone.
tapeline_status tapeline_close(tapeline_handle client, tapeline_error* error);

tapeline_status tapeline_new_epochs(tapeline_handle client, uint64_t* count, tapeline_error* error);

// ---- Publishing

typedef struct tapeline_producer_options {
  const char* engine;  // NULL for "default"
  const char* feed;    // NULL for no name
  int64_t timeout_ns;  // how long to wait for an engine that is not running; 0 for ever
  tapeline_give_up give_up;
  void* context;
} tapeline_producer_options;

// Stands for an asset's name. It is good only with the producer that returned it.
typedef uint64_t tapeline_asset;

// The bits of a record's `flags`. A trade id or a position other than 0 is refused without its flag.
enum {
  TAPELINE_HAS_POSITION = 1,  // the only one for a bar
  TAPELINE_HAS_TRADE_ID = 2,
  TAPELINE_NO_PRICE = 4,
  TAPELINE_NO_AMOUNT = 8
};

typedef struct tapeline_trade {
  int64_t time_ns;  // since 1970-01-01T00:00:00Z
  tapeline_asset asset;
  double price;
  double amount;
  uint64_t trade_id;
  uint64_t position;
  const char* user_id;    // needs no NUL
  uint32_t user_id_size;  // 0 if, and only if, user_id is NULL
  uint32_t flags;
} tapeline_trade;

typedef struct tapeline_bar {
  int64_t time_ns;  // its start
  int64_t length_ns;
  tapeline_asset asset;
  double open;
  double high;
  double low;
  double close;
  double volume;
  uint64_t position;
  uint32_t flags;
  uint32_t padding;
} tapeline_bar;

enum { TAPELINE_OUTCOME_COUNT = 13 };

typedef struct tapeline_counts {
  uint64_t applied;
  uint64_t duplicate;
  uint64_t rejected;
  uint64_t by_outcome[32];  // 0 from TAPELINE_OUTCOME_COUNT on
} tapeline_counts;

// For an index of by_outcome: a name such as "not_finite", and the cause in words.
const char* tapeline_outcome_name(uint32_t outcome);
const char* tapeline_outcome_description(uint32_t outcome);

// Waits for the engine. `options` may be NULL. On an error, the handle is set to 0.
tapeline_status tapeline_open_producer(const tapeline_producer_options* options, tapeline_handle* producer,
                                       tapeline_error* error);

tapeline_status tapeline_get_asset(tapeline_handle producer, const char* name, tapeline_asset* asset,
                                   tapeline_error* error);

tapeline_status tapeline_try_publish_trade(tapeline_handle producer, const tapeline_trade* trade,
                                           tapeline_error* error);
tapeline_status tapeline_try_publish_bar(tapeline_handle producer, const tapeline_bar* bar,
                                         tapeline_error* error);

// These wait while the ring is full. An array stops at the record that meets an error, and
// tapeline_published() tells how far it got.
tapeline_status tapeline_publish_trade(tapeline_handle producer, const tapeline_trade* trade,
                                       tapeline_error* error);
tapeline_status tapeline_publish_bar(tapeline_handle producer, const tapeline_bar* bar,
                                     tapeline_error* error);
tapeline_status tapeline_publish_trades(tapeline_handle producer, const tapeline_trade* trades, size_t count,
                                        tapeline_error* error);
tapeline_status tapeline_publish_bars(tapeline_handle producer, const tapeline_bar* bars, size_t count,
                                      tapeline_error* error);

// Waits until the engine has dealt with every earlier record and has it on disk. `counts` may be NULL.
tapeline_status tapeline_flush(tapeline_handle producer, tapeline_counts* counts, tapeline_error* error);

tapeline_status tapeline_resume_position(tapeline_handle producer, uint64_t* position, tapeline_error* error);
tapeline_status tapeline_select_source(tapeline_handle producer, uint64_t key, tapeline_error* error);
tapeline_status tapeline_advance_to(tapeline_handle producer, uint64_t position, tapeline_error* error);
tapeline_status tapeline_published(tapeline_handle producer, uint64_t* count, tapeline_error* error);

// ---- Subscribing

enum { TAPELINE_IDLE_ADAPTIVE = 0, TAPELINE_IDLE_SPIN = 1, TAPELINE_IDLE_SLEEP = 2 };

typedef struct tapeline_subscriber_options {
  const char* engine;  // NULL for "default"
  const char* from;    // a cursor's text, or "start"; NULL for from now on
  int64_t timeout_ns;  // how long to wait for an engine that is not running; 0 for ever
  tapeline_give_up give_up;
  void* context;
  uint32_t idle;     // a TAPELINE_IDLE_ value
  uint32_t forming;  // for candles: 1 for those that have not closed yet too
} tapeline_subscriber_options;

// Results have the fields of those in results.hpp. Each text has a size and ends with NUL; the bytes after
// that mean nothing. Where a `has_` field is 0, its value is NaN or, for an integer, 0.

typedef struct tapeline_alert {
  uint64_t seq;
  int64_t time_ns;
  uint64_t trade_id;
  double price;
  double amount;
  double threshold;
  uint64_t samples;
  int64_t published_at_ns;
  int64_t detected_at_ns;
  uint32_t shard;
  uint32_t days;
  uint32_t has_trade_id;
  uint32_t has_price;
  uint32_t view_size;
  uint32_t asset_size;
  uint32_t feed_size;
  uint32_t user_id_size;
  char view[56];
  char asset[72];
  char feed[56];
  char user_id[136];
} tapeline_alert;

typedef struct tapeline_candle {
  uint64_t seq;
  int64_t start_ns;
  double open;
  double high;
  double low;
  double close;
  double volume;
  double vwap;
  uint64_t trades;
  uint32_t shard;
  uint32_t revision;
  uint32_t closed;
  uint32_t has_vwap;
  uint32_t has_trades;
  uint32_t view_size;
  uint32_t asset_size;
  uint32_t interval_size;
  char view[56];
  char asset[72];
  char interval[56];
} tapeline_candle;

typedef struct tapeline_average {
  int64_t time_ns;
  double value;
  uint64_t version;
  uint32_t count;
  uint32_t has_value;
  uint32_t view_size;
  uint32_t asset_size;
  char view[56];
  char asset[72];
} tapeline_average;

// Waits for the engine. `options` may be NULL. On an error, the handle is set to 0.
tapeline_status tapeline_open_alerts(const tapeline_subscriber_options* options, tapeline_handle* alerts,
                                     tapeline_error* error);
tapeline_status tapeline_open_candles(const tapeline_subscriber_options* options, tapeline_handle* candles,
                                      tapeline_error* error);
tapeline_status tapeline_open_averages(const tapeline_subscriber_options* options, tapeline_handle* averages,
                                       tapeline_error* error);

// The next result, or TAPELINE_NO_RESULT if none is there.
tapeline_status tapeline_poll_alert(tapeline_handle alerts, tapeline_alert* alert, tapeline_error* error);
tapeline_status tapeline_poll_candle(tapeline_handle candles, tapeline_candle* candle, tapeline_error* error);
tapeline_status tapeline_poll_average(tapeline_handle averages, tapeline_average* average,
                                      tapeline_error* error);

// The next result, or TAPELINE_NO_RESULT once the time is up. That is at once for 0 or less, and never for
// INT64_MAX.
tapeline_status tapeline_wait_alert(tapeline_handle alerts, int64_t timeout_ns, tapeline_alert* alert,
                                    tapeline_error* error);
tapeline_status tapeline_wait_candle(tapeline_handle candles, int64_t timeout_ns, tapeline_candle* candle,
                                     tapeline_error* error);
tapeline_status tapeline_wait_average(tapeline_handle averages, int64_t timeout_ns, tapeline_average* average,
                                      tapeline_error* error);

typedef struct tapeline_cursor {
  uint32_t text_size;
  char text[1372];  // ends with NUL
} tapeline_cursor;

// The place just after the last result received.
tapeline_status tapeline_get_cursor(tapeline_handle subscriber, tapeline_cursor* cursor,
                                    tapeline_error* error);
tapeline_status tapeline_missed(tapeline_handle subscriber, uint64_t* count, tapeline_error* error);

enum {
  TAPELINE_ENGINE_RUNNING = 0,
  TAPELINE_ENGINE_STALLED = 1,
  TAPELINE_ENGINE_STOPPED = 2,
  TAPELINE_ENGINE_DEAD = 3
};
tapeline_status tapeline_engine_state(tapeline_handle subscriber, uint32_t* state, tapeline_error* error);
const char* tapeline_engine_state_name(uint32_t state);

#ifdef __cplusplus
}
#endif

#endif
