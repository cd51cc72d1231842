// Puts a query to a running engine.
#pragma once

#include <functional>
#include <string>

#include "ipc/archive.hpp"
#include "ipc/engine_link.hpp"
#include "ipc/packed_results.hpp"

namespace tapeline::ipc {

enum class QueryKind : std::uint8_t { trades, alerts, candles, thresholds, averages };

// Returns visit(Result{}) for the type of result that the kind has.
template <class Visit>
auto with_result_of(QueryKind kind, Visit visit) {
  switch (kind) {
    case QueryKind::trades:
      return visit(StoredTrade{});
    case QueryKind::alerts:
      return visit(Alert{});
    case QueryKind::candles:
      return visit(Candle{});
    case QueryKind::thresholds:
      return visit(Threshold{});
    case QueryKind::averages:
      return visit(Average{});
  }
  throw UsageError("no such kind of query");
}

// Calls take(result) for each. Throws Error if the engine does not give them all.
template <class Result, class Take>
void query_engine(const std::string& engine, QueryKind kind, const Query& query, Take take,
                  WhileWaiting while_waiting = {}) {
  auto connection = Connection::to_engine(engine);
  if (!connection) throw_no_engine(engine);
  connection->wait_without_limit(std::move(while_waiting));
  const bool is_complete =
      connection->ask(PacketKind::query, to_bytes(kind, query),
                      [&](std::string& packet) { unpack_results<Result>(packet, std::ref(take)); });
  if (!is_complete) throw Error("engine '" + engine + "' ended before it had answered");
}

}  // namespace tapeline::ipc
