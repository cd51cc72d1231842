// Reads and parses chunks ahead of the consumer, on a few threads that all inputs share.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "feeders/files/chunk.hpp"
#include "feeders/files/layout.hpp"
#include "feeders/files/parsed_chunk.hpp"

namespace tapeline::feeders {

// One thread, the consumer, makes every call. Rather than wait for a chunk, it parses one itself, so
// two cores stay busy with one worker, and an input of one chunk starts no thread.
class ChunkPipeline {
  struct Slot;

 public:
  // One input's chunks, in order.
  class Lane {
   public:
    Lane(ChunkPipeline& pipeline, std::unique_ptr<ChunkSource> source, const Layout& layout);
    Lane(const Lane&) = delete;
    Lane& operator=(const Lane&) = delete;
    ~Lane();

    // Null at the end. The chunk lasts until the next call. Throws what reading or parsing it threw.
    ParsedChunk* next();

   private:
    friend ChunkPipeline;

    bool wants_chunk() const { return !reading_ && !ended_ && ahead_.size() < depth_; }

    ChunkPipeline& pipeline_;
    const std::unique_ptr<ChunkSource> source_;
    const Layout& layout_;
    std::unique_ptr<Slot> current_;
    std::size_t chunks_taken_ = 0;

    // Guarded by the pipeline's mutex.
    std::deque<std::unique_ptr<Slot>> ahead_;
    std::size_t depth_ = 0;  // grows with each chunk, so that a look at the first rows wastes little
    bool reading_ = false;
    bool ended_ = false;
    bool offered_ = false;
  };

  explicit ChunkPipeline(std::size_t input_count);
  ChunkPipeline(const ChunkPipeline&) = delete;
  ChunkPipeline& operator=(const ChunkPipeline&) = delete;
  // The lanes are gone by now.
  ~ChunkPipeline();

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Slot {
    enum class State { busy, unparsed, parsed, past_end };

    ParsedChunk parsed;
    const Layout* layout = nullptr;
    State state = State::busy;
    std::exception_ptr error;
  };

  // Each takes the mutex locked, and unlocks it for the slow part.
  void read(Lane& lane, Lock& lock);
  void parse(Slot& slot, Lock& lock);
  void parse_oldest(Lock& lock);

  void offer(Lane& lane);
  void start_workers();
  void work();

  const std::size_t worker_count_;
  const std::size_t max_depth_;
  std::vector<std::thread> workers_;

  std::mutex mutex_;
  std::condition_variable work_offered_;
  std::condition_variable work_done_;
  std::deque<Lane*> readable_;
  std::deque<Slot*> unparsed_;
  std::vector<std::unique_ptr<Slot>> spare_;
  bool stopping_ = false;
};

}  // namespace tapeline::feeders
