// The control socket, for all that is slow: joining, status, and snapshots of latest values.
//
// A connection carries one request, which is answered by any number of `data` packets and then `done`,
// or by `failed` with a message.
//
//   join     feed name  -> the name of a new feed segment. The producer holds it before hanging up.
//   status              -> one ShardStatus for each shard, then one FeedStatus for each feed.
//   follow   topic      -> each current value. The topic is published for as long as the client stays.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ipc/segment.hpp"
#include "ipc/system.hpp"

namespace tapeline::ipc {

enum class PacketKind : char { join = 'j', status = 's', follow = 'w', data = 'd', done = '.', failed = '!' };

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

  void wait_for_hang_up();
  // Ends any wait on this connection, from another thread.
  void hang_up();

 private:
  Descriptor socket_;
};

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
