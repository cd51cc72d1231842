#include "feeders/files/pipeline.hpp"

#include <algorithm>

#include "ipc/worker_thread.hpp"

namespace tapeline::feeders {
namespace {

// Beyond this, the consumer is the limit.
constexpr std::size_t max_workers = 3;

// The chunks of each input that may be read ahead. They keep the workers busy through a slow spell of the
// consumer's, such as a midnight, and the consumer through one of theirs.
std::size_t depth_for(std::size_t input_count, std::size_t worker_count) {
  constexpr std::size_t chunks_in_all = 20;
  return worker_count == 0
             ? 0
             : std::max(chunks_in_all / std::max<std::size_t>(input_count, 1), 2 * worker_count);
}

}  // namespace

ChunkPipeline::Lane::Lane(ChunkPipeline& pipeline, std::unique_ptr<ChunkSource> source, const Layout& layout)
    : pipeline_(pipeline), source_(std::move(source)), layout_(layout) {}

ChunkPipeline::Lane::~Lane() {
  source_->interrupt();
  Lock lock(pipeline_.mutex_);
  ended_ = true;
  std::erase(pipeline_.readable_, this);
  pipeline_.work_done_.wait(lock, [&] {
    return std::ranges::none_of(ahead_, [](const auto& slot) { return slot->state == Slot::State::busy; });
  });
  for (auto& slot : ahead_) {
    std::erase(pipeline_.unparsed_, slot.get());
    pipeline_.spare_.push_back(std::move(slot));
  }
  if (current_) pipeline_.spare_.push_back(std::move(current_));
}

ParsedChunk* ChunkPipeline::Lane::next() {
  Lock lock(pipeline_.mutex_);
  if (current_) pipeline_.spare_.push_back(std::move(current_));
  while (ahead_.empty() || ahead_.front()->state < Slot::State::parsed) {
    if (!pipeline_.unparsed_.empty()) {
      pipeline_.parse_oldest(lock);
    } else if (ahead_.empty() || (wants_chunk() && source_->is_quick())) {
      // With nothing ahead, a wait on a pipe holds back no row.
      pipeline_.read(*this, lock);
    } else {
      pipeline_.work_done_.wait(lock);
    }
  }
  if (ahead_.front()->error) std::rethrow_exception(ahead_.front()->error);
  if (ahead_.front()->state == Slot::State::past_end) return nullptr;

  current_ = std::move(ahead_.front());
  ahead_.pop_front();
  depth_ = std::min(chunks_taken_++, pipeline_.max_depth_);
  if (wants_chunk()) pipeline_.start_workers();
  pipeline_.offer(*this);
  return &current_->parsed;
}

ChunkPipeline::ChunkPipeline(std::size_t input_count)
    : worker_count_(std::min(spare_cpu_count(), max_workers)),
      max_depth_(depth_for(input_count, worker_count_)) {}

ChunkPipeline::~ChunkPipeline() {
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  work_offered_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ChunkPipeline::read(Lane& lane, Lock& lock) {
  if (spare_.empty()) spare_.push_back(std::make_unique<Slot>());
  Slot& slot = *lane.ahead_.emplace_back(std::move(spare_.back()));
  spare_.pop_back();
  slot.layout = &lane.layout_;
  slot.state = Slot::State::busy;

  bool has_text = false;
  lane.reading_ = true;
  slot.error = run_unlocked(lock, [&] { has_text = lane.source_->read(slot.parsed.chunk); });
  lane.reading_ = false;
  if (!has_text) lane.ended_ = true;
  offer(lane);

  // Text is best parsed where it is in the cache, unless this thread should be back at a slow read.
  if (has_text && lane.source_->is_quick()) return parse(slot, lock);
  slot.state = has_text ? Slot::State::unparsed : Slot::State::past_end;
  if (has_text) {
    unparsed_.push_back(&slot);
    work_offered_.notify_one();
  }
  work_done_.notify_one();
}

void ChunkPipeline::parse(Slot& slot, Lock& lock) {
  slot.state = Slot::State::busy;
  slot.error = run_unlocked(lock, [&] { slot.parsed.parse(*slot.layout); });
  slot.state = Slot::State::parsed;
  work_done_.notify_one();
}

void ChunkPipeline::parse_oldest(Lock& lock) {
  Slot& slot = *unparsed_.front();
  unparsed_.pop_front();
  parse(slot, lock);
}

void ChunkPipeline::offer(Lane& lane) {
  if (!lane.wants_chunk() || lane.offered_) return;
  lane.offered_ = true;
  readable_.push_back(&lane);
  work_offered_.notify_one();
}

void ChunkPipeline::start_workers() {
  while (workers_.size() < worker_count_)
    workers_.push_back(start_worker("tapeline-parse", [this] { work(); }));
}

// Reading comes first, since only one thread at a time can do it for an input.
void ChunkPipeline::work() {
  Lock lock(mutex_);
  while (!stopping_) {
    if (!readable_.empty()) {
      Lane& lane = *readable_.front();
      readable_.pop_front();
      lane.offered_ = false;
      if (lane.wants_chunk()) read(lane, lock);
    } else if (!unparsed_.empty()) {
      parse_oldest(lock);
    } else {
      work_offered_.wait(lock);
    }
  }
}

}  // namespace tapeline::feeders
