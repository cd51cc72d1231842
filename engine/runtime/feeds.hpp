// The producers of an engine: it makes their segments, hands their rings to the shards, and clears them
// away once the producer has gone and all that it wrote has been read. Any thread may call it.
#pragma once

#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "engine/runtime/left_feeds.hpp"
#include "engine/runtime/shard_thread.hpp"
#include "ipc/segment.hpp"
#include "ipc/status.hpp"

namespace tapeline::runtime {

class Feeds {
 public:
  static constexpr std::size_t max_producers = 256;

  struct Options {
    std::string engine;
    ipc::Access access;
    std::uint64_t run;
    std::uint64_t stored_epoch;  // 0 without storage
  };

  // The ledgers are by shard, and empty without storage.
  Feeds(Options options, std::deque<ShardThread>& shards, const std::vector<store::Ledger>& ledgers,
        std::vector<LeftFeed> left);
  Feeds(const Feeds&) = delete;
  Feeds& operator=(const Feeds&) = delete;
  // The shards must have stopped. With storage, a ring that is still in use is left for the next engine.
  ~Feeds();

  // Returns the name of a new segment. It is kept for the producer until confirm(), by which time the
  // producer holds it or has failed. Returns nothing if the name's last records are still waiting to be read.
  std::optional<std::string> join(const std::string& name);
  void confirm(const std::string& segment_name);

  void retire_departed();

  std::vector<ipc::FeedStatus> status() const;

 private:
  struct Member {
    std::string name;
    std::string segment_name;
    ipc::Segment segment;
    std::deque<Intake> intakes;  // by shard
    bool confirmed = false;
    bool departed = false;
  };

  void remember(const std::vector<store::Ledger>& ledgers);
  void adopt(LeftFeed left, const std::vector<store::Ledger>& ledgers);
  std::string add(const std::string& name);
  void attach(Member& member, const FeedId& feed, const std::vector<store::Ledger>& ledgers);
  std::uint32_t number_for(const std::string& name);
  bool try_retire(Member& member);
  static void add_counts(const Member& member, ipc::FeedStatus& status);

  Options options_;
  std::deque<ShardThread>* shards_;

  mutable std::mutex mutex_;
  std::list<Member> members_;
  std::uint64_t last_session_ = 0;
  std::map<std::string, ipc::FeedStatus> retired_;
  // A name keeps its number, and with it its recent trade ids. Numbers of unnamed feeds are used again.
  std::map<std::string, std::uint32_t> numbers_;
  std::vector<std::uint32_t> spare_numbers_;
  std::uint32_t next_number_ = 0;
};

}  // namespace tapeline::runtime
