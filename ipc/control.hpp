// The control socket, for all that is slow: joining, status, snapshots of latest values, and storage.
//
// A connection carries one request, which is answered by any number of `data` packets and then `done`,
// or by `failed` or `misused` with a message.
//
//   join     feed name  -> the name of a new feed segment. The producer holds it before hanging up.
//   status              -> one ShardStatus for each shard, then one FeedStatus for each feed.
//   follow   topic      -> each current value. The topic is published for as long as the client stays.
//   sync     run        -> nothing, once all that the shards have read is on disk.
//   resume   run, source -> the position below which every shard holds its records.
//   locate   run, topic, epoch -> each shard's last seq that this epoch shares with that one, if it knows it.
//   epochs   run, topic -> each epoch, oldest first: its id, and the seqs that it took over, by shard.
//   history  run, topic, shard, seq -> the last seq that is stored, then some of the results after that one.
//   query    kind, Query -> the results.
//
// The last six are archives, and their results come packed. An engine hangs up if it cannot answer yet,
// or if the request was meant for another run of it.
#pragma once

#include <poll.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tapeline/options.hpp>

#include "ipc/segment.hpp"
#include "ipc/system.hpp"

namespace tapeline::ipc {

enum class PacketKind : char {
  join = 'j',
  status = 's',
  follow = 'w',
  sync = 'y',
  resume = 'r',
  locate = 'l',
  epochs = 'e',
  history = 'h',
  query = 'q',
  misused = '?',
  data = 'd',
  done = '.',
  failed = '!'
};

inline constexpr std::size_t max_payload_bytes = 64 << 10;

struct Packet {
  PacketKind kind{};
  std::string payload;
};

class Connection {
 public:
  explicit Connection(Descriptor socket);

  // Returns nothing if no engine is listening.
  static std::optional<Connection> to_engine(std::string_view engine);

  // These give up if the other end has gone, or does nothing for some seconds.
  bool send(PacketKind kind, std::string_view payload = {});
  std::optional<Packet> receive();

  // Returns the payloads of the answer, or nothing if the engine gave none. Throws Error if it refused.
  std::optional<std::vector<std::string>> ask(PacketKind kind, std::string_view payload = {});

  // The same, payload by payload. Returns whether the answer was complete.
  bool ask(PacketKind kind, std::string_view payload, const std::function<void(std::string&)>& take);

  // For a query, which may take long to answer, or to read.
  void wait_without_limit(WhileWaiting while_waiting = {});

  void wait_for_hang_up() { await(POLLRDHUP, -1); }
  bool has_hung_up() { return await(POLLRDHUP, 0); }
  // Ends any wait on this connection, from another thread.
  void hang_up();

 private:
  bool await(short events, int timeout_ms);

  Descriptor socket_;
  WhileWaiting while_waiting_;
};

// On a connection of its own.
std::optional<std::vector<std::string>> ask_engine(std::string_view engine, PacketKind kind,
                                                   std::string_view payload = {});

class Listener {
 public:
  Listener(std::string_view engine, const Access& access);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  std::optional<Connection> accept(int timeout_ms);

 private:
  std::string path_;
  Descriptor socket_;
  ino_t inode_ = 0;
};

}  // namespace tapeline::ipc
