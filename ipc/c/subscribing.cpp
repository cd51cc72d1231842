// The C calls of a subscriber.
#include <limits>
#include <optional>
#include <string>

#include "ipc/c/handles.hpp"

namespace tapeline::c {
namespace {

// An Alert whose texts are still in the message, so that they are copied only once.
struct AlertView {
  std::uint32_t shard;
  std::uint64_t seq;
  std::string_view view;
  std::int64_t time_ns;
  std::string_view asset;
  std::string_view user_id;
  std::optional<std::uint64_t> trade_id;
  std::optional<double> price;
  double amount;
  double threshold;
  std::uint64_t samples;
  std::uint32_t days;
  std::string_view feed;
  std::int64_t published_at_ns;
  std::int64_t detected_at_ns;
};

template <class Chars>
void copy(std::string_view text, Chars& chars, std::uint32_t& size) {
  if (text.size() >= sizeof chars) [[unlikely]]
    throw Error("a result's text is too long");
  detail::copy_short(chars, text.data(), text.size());
  chars[text.size()] = '\0';
  size = static_cast<std::uint32_t>(text.size());
}

template <class Number>
void copy(const std::optional<Number>& field, Number& value, std::uint32_t& is_present) {
  value = field.value_or(std::numeric_limits<Number>::quiet_NaN());  // which is 0 for an integer
  is_present = field ? 1 : 0;
}

void convert(ipc::DeliveredAlert delivered, tapeline_alert& to) {
  const auto from = delivered.as<AlertView>();
  to.seq = from.seq;
  to.time_ns = from.time_ns;
  copy(from.trade_id, to.trade_id, to.has_trade_id);
  copy(from.price, to.price, to.has_price);
  to.amount = from.amount;
  to.threshold = from.threshold;
  to.samples = from.samples;
  to.published_at_ns = from.published_at_ns;
  to.detected_at_ns = from.detected_at_ns;
  to.shard = from.shard;
  to.days = from.days;
  copy(from.view, to.view, to.view_size);
  copy(from.asset, to.asset, to.asset_size);
  copy(from.feed, to.feed, to.feed_size);
  copy(from.user_id, to.user_id, to.user_id_size);
}

void convert(const Candle& from, tapeline_candle& to) {
  to.seq = from.seq;
  to.start_ns = from.start_ns;
  to.open = from.open;
  to.high = from.high;
  to.low = from.low;
  to.close = from.close;
  to.volume = from.volume;
  copy(from.vwap, to.vwap, to.has_vwap);
  copy(from.trades, to.trades, to.has_trades);
  to.shard = from.shard;
  to.revision = from.revision;
  to.closed = from.closed ? 1 : 0;
  copy(from.view, to.view, to.view_size);
  copy(from.asset, to.asset, to.asset_size);
  copy(from.interval, to.interval, to.interval_size);
}

void convert(const Average& from, tapeline_average& to) {
  to.time_ns = from.time_ns;
  copy(from.value, to.value, to.has_value);
  to.version = from.version;
  to.count = from.count;
  copy(from.view, to.view, to.view_size);
  copy(from.asset, to.asset, to.asset_size);
}

template <class Result>
Subscriber<Result> subscribe(const tapeline_subscriber_options& given) {
  if (given.idle > TAPELINE_IDLE_SLEEP) throw UsageError("the option idle is not a TAPELINE_IDLE_ value");
  auto options = common_options<SubscriberOptions>(given);
  if (given.from != nullptr) options.from = Cursor::parse(given.from);
  options.forming = given.forming != 0;
  options.idle = static_cast<Idle>(given.idle);
  return Subscriber<Result>(std::move(options));
}

// Polls or, given a timeout, waits.
template <class Result>
tapeline_status receive(tapeline_handle handle, std::optional<std::int64_t> timeout_ns, auto* destination,
                        tapeline_error* error) {
  return status_of(error, [&]() -> tapeline_status {
    auto& converted = required(destination, "result");  // first, so that no result is lost
    const Borrowed borrowed(handle);
    auto& subscriber = borrowed.as<Subscriber<Result>>();
    const auto result =
        timeout_ns ? subscriber.wait(std::chrono::nanoseconds(*timeout_ns)) : subscriber.poll();
    if (!result) return TAPELINE_NO_RESULT;
    convert(*result, converted);
    return TAPELINE_OK;
  });
}

// For a subscriber of any kind.
template <class Body>
tapeline_status with_subscriber(tapeline_handle handle, tapeline_error* error, Body body) {
  return status_of(error, [&] {
    const Borrowed borrowed(handle);
    const auto call = [&]<class Kind>(const Kind& client) {
      if constexpr (std::is_same_v<Kind, Publisher>) {
        throw_wrong_kind(borrowed.client());
      } else {
        body(client);
      }
    };
    std::visit(call, borrowed.client());
  });
}

}  // namespace
}  // namespace tapeline::c

using namespace tapeline;
using namespace tapeline::c;

tapeline_status tapeline_open_alerts(const tapeline_subscriber_options* options, tapeline_handle* alerts,
                                     tapeline_error* error) {
  return open(options, alerts, error, subscribe<ipc::DeliveredAlert>);
}

tapeline_status tapeline_open_candles(const tapeline_subscriber_options* options, tapeline_handle* candles,
                                      tapeline_error* error) {
  return open(options, candles, error, subscribe<Candle>);
}

tapeline_status tapeline_open_averages(const tapeline_subscriber_options* options, tapeline_handle* averages,
                                       tapeline_error* error) {
  return open(options, averages, error, subscribe<Average>);
}

[[gnu::flatten]] tapeline_status tapeline_poll_alert(tapeline_handle alerts, tapeline_alert* alert,
                                                     tapeline_error* error) {
  return receive<ipc::DeliveredAlert>(alerts, std::nullopt, alert, error);
}

tapeline_status tapeline_poll_candle(tapeline_handle candles, tapeline_candle* candle,
                                     tapeline_error* error) {
  return receive<Candle>(candles, std::nullopt, candle, error);
}

tapeline_status tapeline_poll_average(tapeline_handle averages, tapeline_average* average,
                                      tapeline_error* error) {
  return receive<Average>(averages, std::nullopt, average, error);
}

[[gnu::flatten]] tapeline_status tapeline_wait_alert(tapeline_handle alerts, int64_t timeout_ns,
                                                     tapeline_alert* alert, tapeline_error* error) {
  return receive<ipc::DeliveredAlert>(alerts, timeout_ns, alert, error);
}

tapeline_status tapeline_wait_candle(tapeline_handle candles, int64_t timeout_ns, tapeline_candle* candle,
                                     tapeline_error* error) {
  return receive<Candle>(candles, timeout_ns, candle, error);
}

tapeline_status tapeline_wait_average(tapeline_handle averages, int64_t timeout_ns, tapeline_average* average,
                                      tapeline_error* error) {
  return receive<Average>(averages, timeout_ns, average, error);
}

tapeline_status tapeline_get_cursor(tapeline_handle subscriber, tapeline_cursor* cursor,
                                    tapeline_error* error) {
  return with_subscriber(subscriber, error, [&](const auto& any) {
    tapeline_cursor& result = required(cursor, "cursor");
    const std::string text = any.cursor().to_string();
    result.text_size = static_cast<uint32_t>(text.copy(result.text, sizeof result.text - 1));
    result.text[result.text_size] = '\0';
  });
}

tapeline_status tapeline_missed(tapeline_handle subscriber, uint64_t* count, tapeline_error* error) {
  return with_subscriber(subscriber, error,
                         [&](const auto& any) { required(count, "count") = any.missed(); });
}

tapeline_status tapeline_engine_state(tapeline_handle subscriber, uint32_t* state, tapeline_error* error) {
  return with_subscriber(subscriber, error, [&](const auto& any) {
    required(state, "state") = static_cast<uint32_t>(any.engine_state());
  });
}

// The names are string literals, so they end with NUL.
const char* tapeline_engine_state_name(uint32_t state) {
  return state <= TAPELINE_ENGINE_DEAD ? name_of(static_cast<EngineState>(state)).data() : "unknown";
}
