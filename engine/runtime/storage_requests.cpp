#include "engine/runtime/storage_requests.hpp"

#include "ipc/remote_query.hpp"

namespace tapeline::runtime {
namespace {

using ipc::PacketKind;

Storage& storage_of(const EngineParts& engine) {
  if (engine.storage == nullptr)
    throw Error("this engine is ephemeral, so it stores no trades, alerts or candles");
  return *engine.storage;
}

bool is_for_this_run(ArchiveReader& request, const EngineParts& engine) {
  return request.take<std::uint64_t>() == engine.run;
}

std::uint64_t seq_of(store::Seqs seqs, ipc::Topic topic) {
  return topic == ipc::Topic::alerts ? seqs.alerts : seqs.candles;
}

void finish_with(ipc::Connection& client, const auto& value) {
  if (client.send(PacketKind::data, to_bytes(value))) client.send(PacketKind::done);
}

template <class Result>
void send_results(ipc::Connection& client, absl::FunctionRef<void(store::Emit<Result>)> find) {
  ipc::ResultPacker packer(client);
  bool is_read = true;
  try {
    find([&](const Result& result) { return is_read = packer.add(result); });
  } catch (...) {
    packer.flush();
    throw;
  }
  if (is_read && packer.flush()) client.send(PacketKind::done);
}

template <class Result>
void send_history(ipc::Connection& client, const store::Holdings& held, std::uint32_t shard,
                  std::uint64_t after) {
  send_results<Result>(client,
                       [&](store::Emit<Result> emit) { store::read_history(held, shard, after, emit); });
}

std::vector<store::ShardAccess> access_for(const EngineParts& engine, bool needs_storage) {
  std::vector<store::ShardAccess> shards;
  if (needs_storage || engine.storage != nullptr) {
    for (ShardStorage& shard : storage_of(engine).shards()) shards.push_back(shard.access());
    return shards;
  }
  for (ShardThread& thread : *engine.shards) {
    shards.push_back({.views = [&thread](store::ViewsWork work) {
      thread.call([&](Shard& shard) { work(shard.views(), 0); });
    }});
  }
  return shards;
}

}  // namespace

void answer_sync(ipc::Connection& client, ArchiveReader request, const EngineParts& engine) {
  if (!is_for_this_run(request, engine)) return;
  if (std::ranges::all_of(storage_of(engine).shards(), &ShardStorage::sync)) {
    client.send(PacketKind::done);
  } else {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));  // the client asks again at once
  }
}

void answer_resume(ipc::Connection& client, ArchiveReader request, const EngineParts& engine) {
  if (!is_for_this_run(request, engine)) return;
  const auto source = request.take<std::uint64_t>();
  std::uint64_t position = UINT64_MAX;
  for (ShardThread& thread : *engine.shards)
    thread.call([&](const Shard& shard) { position = std::min(position, shard.next_position(source)); });
  finish_with(client, position);
}

void answer_locate(ipc::Connection& client, ArchiveReader request, const EngineParts& engine) {
  if (!is_for_this_run(request, engine)) return;
  const auto topic = request.take<ipc::Topic>();
  const std::vector<store::Epoch>& epochs = storage_of(engine).epochs();
  const auto known = std::ranges::find(epochs, request.take<std::uint64_t>(), &store::Epoch::id);
  if (known == epochs.end()) {
    client.send(PacketKind::done);
    return;
  }
  std::vector<std::uint64_t> shared(engine.shards->size(), UINT64_MAX);
  for (const store::Epoch& later : std::span(std::next(known), epochs.end())) {
    for (std::size_t shard = 0; shard < shared.size(); ++shard)
      shared[shard] = std::min(shared[shard], seq_of(later.inherited[shard], topic));
  }
  finish_with(client, shared);
}

void answer_epochs(ipc::Connection& client, ArchiveReader request, const EngineParts& engine) {
  if (!is_for_this_run(request, engine)) return;
  const auto topic = request.take<ipc::Topic>();
  for (const store::Epoch& epoch : storage_of(engine).epochs()) {
    std::vector<std::uint64_t> inherited;
    for (const store::Seqs seqs : epoch.inherited) inherited.push_back(seq_of(seqs, topic));
    if (!client.send(PacketKind::data, to_bytes(epoch.id, inherited))) return;
  }
  client.send(PacketKind::done);
}

void answer_history(ipc::Connection& client, ArchiveReader request, const EngineParts& engine) {
  if (!is_for_this_run(request, engine)) return;
  const auto topic = request.take<ipc::Topic>();
  const auto shard = request.take<std::uint32_t>();
  const auto after = request.take<std::uint64_t>();
  const store::ShardAccess access = storage_of(engine).shards().at(shard).access();
  const store::Holdings held = access.holdings();
  if (!client.send(PacketKind::data, to_bytes(seq_of(held.seqs, topic)))) return;
  try {
    (topic == ipc::Topic::alerts ? send_history<Alert> : send_history<Candle>)(client, held, shard, after);
  } catch (const store::MissingFile&) {
    // If `retain` has just removed it, the client's next request will pass it by.
    if (to_bytes(access.store->inventory()) == to_bytes(held.inventory)) throw;
  }
}

void answer_query(ipc::Connection& client, ArchiveReader request, const EngineParts& engine) {
  const auto kind = request.take<ipc::QueryKind>();
  const auto query = request.take<Query>();
  client.wait_without_limit();
  auto shards = access_for(engine, kind != ipc::QueryKind::thresholds && kind != ipc::QueryKind::averages);
  for (store::ShardAccess& shard : shards) {
    shard.between_reads = [&] {
      if (client.has_hung_up()) throw Error("nobody waits for the answer");
    };
  }
  ipc::with_result_of(kind, [&]<class Result>(const Result&) {
    send_results<Result>(client, [&](store::Emit<Result> emit) { store::answer(shards, query, emit); });
  });
}

}  // namespace tapeline::runtime
