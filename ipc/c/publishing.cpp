// The C calls of a producer.
#include <algorithm>
#include <bit>
#include <optional>
#include <span>

#include "ipc/c/handles.hpp"

namespace tapeline::c {
namespace {

// Each of these gives the reason why a record does not say what its caller must have meant, or null.

const char* position_fault(const auto& record) {
  const bool is_unflagged = (record.flags & TAPELINE_HAS_POSITION) == 0 && record.position != 0;
  return is_unflagged ? "the record has a position, but its flags lack TAPELINE_HAS_POSITION" : nullptr;
}

const char* fault_of(const tapeline_trade& trade) {
  constexpr std::uint32_t known_flags =
      TAPELINE_HAS_POSITION | TAPELINE_HAS_TRADE_ID | TAPELINE_NO_PRICE | TAPELINE_NO_AMOUNT;
  if ((trade.flags & ~known_flags) != 0) [[unlikely]]
    return "the trade has unknown flags; start from a struct of zeros";
  if ((trade.flags & TAPELINE_HAS_TRADE_ID) == 0 && trade.trade_id != 0) [[unlikely]]
    return "the trade has a trade_id, but its flags lack TAPELINE_HAS_TRADE_ID";
  if ((trade.user_id == nullptr) != (trade.user_id_size == 0)) [[unlikely]]
    return "a trade needs both user_id and user_id_size, or NULL and 0 for no user";
  return position_fault(trade);
}

const char* fault_of(const tapeline_bar& bar) {
  if ((bar.flags & ~TAPELINE_HAS_POSITION) != 0) [[unlikely]]
    return "a bar's only flag is TAPELINE_HAS_POSITION; start from a struct of zeros";
  return position_fault(bar);
}

template <class Value>
void set(std::optional<Value>& field, bool is_present, Value value) {
  field.emplace(value);
  if (!is_present) field.reset();
}

void convert(const tapeline_trade& from, Trade& to) {
  to.time_ns = from.time_ns;
  to.asset = std::bit_cast<Asset>(from.asset);
  set(to.price, (from.flags & TAPELINE_NO_PRICE) == 0, from.price);
  set(to.amount, (from.flags & TAPELINE_NO_AMOUNT) == 0, from.amount);
  to.user_id = {from.user_id, from.user_id_size};
  set(to.trade_id, (from.flags & TAPELINE_HAS_TRADE_ID) != 0, from.trade_id);
  set(to.position, (from.flags & TAPELINE_HAS_POSITION) != 0, from.position);
}

void convert(const tapeline_bar& from, Bar& to) {
  to = {from.time_ns, from.length_ns, std::bit_cast<Asset>(from.asset), from.open, from.high, from.low,
        from.close,   from.volume};
  set(to.position, (from.flags & TAPELINE_HAS_POSITION) != 0, from.position);
}

[[noreturn, gnu::noinline]] void refuse(const auto& record) { throw UsageError(fault_of(record)); }

// A new record would first be zeroed, which costs as much as filling it in.
template <class Record>
const Record& converted(const auto& given, Publisher::Batch<Record>& batch) {
  if (fault_of(given) != nullptr) [[unlikely]]
    refuse(given);
  convert(given, batch.front());
  return batch.front();
}

template <class Given, class Record>
void publish_all(Producer& producer, const Given* records, std::size_t count,
                 Publisher::Batch<Record>& batch) {
  if (count == 0) return;
  for (std::span rest(&required(records, "records"), count); !rest.empty();) {
    const std::size_t most = std::min(rest.size(), batch.size());
    std::size_t size = 0;
    for (; size < most && fault_of(rest[size]) == nullptr; ++size) convert(rest[size], batch[size]);
    producer.publish(std::span<const Record>(batch.data(), size));
    if (size < most) refuse(rest[size]);
    rest = rest.subspan(size);
  }
}

tapeline_status to_status(PublishStatus status) {
  if (status == PublishStatus::published) return TAPELINE_OK;
  return status == PublishStatus::full ? TAPELINE_FULL : TAPELINE_NO_ENGINE;
}

template <class Body>
tapeline_status with_producer(tapeline_handle handle, tapeline_error* error, Body body) {
  return status_of(error, [&] { return body(Borrowed(handle).as<Publisher>()); });
}

}  // namespace
}  // namespace tapeline::c

using namespace tapeline;
using namespace tapeline::c;

// The wordings are string literals, so they end with NUL.
const char* tapeline_outcome_name(uint32_t outcome) {
  return outcome < outcome_count ? name_of(static_cast<Outcome>(outcome)).data() : "unknown";
}

const char* tapeline_outcome_description(uint32_t outcome) {
  return outcome < outcome_count ? describe(static_cast<Outcome>(outcome)).data() : "unknown";
}

tapeline_status tapeline_open_producer(const tapeline_producer_options* options, tapeline_handle* producer,
                                       tapeline_error* error) {
  return open(options, producer, error, [](const tapeline_producer_options& given) {
    auto settings = common_options<ProducerOptions>(given);
    if (given.feed != nullptr) settings.feed = given.feed;
    return Publisher(std::move(settings));
  });
}

tapeline_status tapeline_get_asset(tapeline_handle producer, const char* name, tapeline_asset* asset,
                                   tapeline_error* error) {
  return with_producer(producer, error, [&](Producer& feed) {
    tapeline_asset& result = required(asset, "asset");
    result = std::bit_cast<tapeline_asset>(feed.asset(&required(name, "name")));
  });
}

[[gnu::flatten]] tapeline_status tapeline_try_publish_trade(tapeline_handle producer,
                                                            const tapeline_trade* trade,
                                                            tapeline_error* error) {
  return with_producer(producer, error, [&](Publisher& feed) {
    return to_status(feed.try_publish(converted(required(trade, "trade"), *feed.trades)));
  });
}

tapeline_status tapeline_try_publish_bar(tapeline_handle producer, const tapeline_bar* bar,
                                         tapeline_error* error) {
  return with_producer(producer, error, [&](Publisher& feed) {
    return to_status(feed.try_publish(converted(required(bar, "bar"), *feed.bars)));
  });
}

[[gnu::flatten]] tapeline_status tapeline_publish_trade(tapeline_handle producer, const tapeline_trade* trade,
                                                        tapeline_error* error) {
  return with_producer(producer, error, [&](Publisher& feed) {
    feed.publish(converted(required(trade, "trade"), *feed.trades));
  });
}

tapeline_status tapeline_publish_bar(tapeline_handle producer, const tapeline_bar* bar,
                                     tapeline_error* error) {
  return with_producer(producer, error,
                       [&](Publisher& feed) { feed.publish(converted(required(bar, "bar"), *feed.bars)); });
}

[[gnu::flatten]] tapeline_status tapeline_publish_trades(tapeline_handle producer,
                                                         const tapeline_trade* trades, size_t count,
                                                         tapeline_error* error) {
  return with_producer(producer, error,
                       [&](Publisher& feed) { publish_all(feed, trades, count, *feed.trades); });
}

tapeline_status tapeline_publish_bars(tapeline_handle producer, const tapeline_bar* bars, size_t count,
                                      tapeline_error* error) {
  return with_producer(producer, error, [&](Publisher& feed) { publish_all(feed, bars, count, *feed.bars); });
}

tapeline_status tapeline_flush(tapeline_handle producer, tapeline_counts* counts, tapeline_error* error) {
  return with_producer(producer, error, [&](Producer& feed) {
    const Counts flushed = feed.flush();
    if (counts == nullptr) return;
    *counts = {flushed.applied(), flushed.duplicate(), flushed.rejected()};
    std::ranges::copy(flushed.by_outcome, counts->by_outcome);
  });
}

tapeline_status tapeline_resume_position(tapeline_handle producer, uint64_t* position,
                                         tapeline_error* error) {
  return with_producer(producer, error, [&](Producer& feed) {
    uint64_t& result = required(position, "position");  // first, since asking ends TAPELINE_MUST_RESUME
    result = feed.resume_position();
  });
}

tapeline_status tapeline_select_source(tapeline_handle producer, uint64_t key, tapeline_error* error) {
  return with_producer(producer, error, [&](Producer& feed) { feed.select_source(key); });
}

tapeline_status tapeline_advance_to(tapeline_handle producer, uint64_t position, tapeline_error* error) {
  return with_producer(producer, error, [&](Producer& feed) { feed.advance_to(position); });
}

tapeline_status tapeline_published(tapeline_handle producer, uint64_t* count, tapeline_error* error) {
  return with_producer(producer, error, [&](Producer& feed) { required(count, "count") = feed.published(); });
}
