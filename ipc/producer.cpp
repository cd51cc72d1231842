#include <algorithm>
#include <atomic>
#include <deque>
#include <thread>
#include <unordered_map>

#include <tapeline/producer.hpp>

#include "ipc/archive.hpp"
#include "ipc/control.hpp"
#include "ipc/feed_session.hpp"
#include "ipc/idler.hpp"
#include "ipc/input_messages.hpp"
#include "ipc/sole_use.hpp"
#include "ipc/source_positions.hpp"

namespace tapeline {
namespace {

ipc::FeedSession wait_to_join(const ProducerOptions& options) {
  ipc::check_feed_name(options.feed);
  for (ipc::EngineWait wait(options.engine, options.timeout);; wait.pause()) {
    auto engine = ipc::EngineLink::open(options.engine);
    if (auto session = engine ? ipc::FeedSession::join(std::move(*engine), options.feed) : std::nullopt)
      return std::move(*session);
    if (options.while_waiting) options.while_waiting();
  }
}

std::uint32_t new_owner_number() {
  static std::atomic<std::uint32_t> last{0};
  return ++last;
}

}  // namespace

class Producer::Impl {
 public:
  explicit Impl(ProducerOptions options) : options_(std::move(options)), session_(wait_to_join(options_)) {
    if (!options_.feed.empty()) positions_.select(ipc::hash_of(options_.feed) | 1);
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  // The last chance for records that an engine left unread to reach its successor.
  ~Impl() {
    if (sole_use.is_inherited()) return;
    // They may be more than the new ring holds.
    while (maintain_quietly() && !carried_over_.empty() &&
           session_.engine().state() == EngineState::running) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    if (engine_ended_) session_.remove_rings();
  }

  Asset asset(std::string_view name) {
    if (const auto known = indexes_.find(name); known != indexes_.end()) return {known->second, owner_};
    if (name.empty() || name.size() > max_asset_bytes) {
      throw UsageError("an asset's name is 1 to 64 bytes, not " + std::to_string(name.size()));
    }
    if (names_.size() == max_assets) throw UsageError(std::string(describe(Outcome::too_many_assets)));
    const auto index = static_cast<std::uint32_t>(names_.size());
    indexes_.emplace(names_.emplace_back(name), index);
    rings_.push_back(nullptr);
    return {index, owner_};
  }

  // `read_clock` gives the ticks to stamp the record with.
  template <class Record, class Clock>
  PublishStatus try_publish(const Record& record, Clock read_clock) {
    if (record.asset.owner != owner_ || record.asset.index >= rings_.size()) [[unlikely]] {
      throw UsageError("the record's asset did not come from this Producer's asset()");
    }
    if (needs_maintenance_ && !maintain()) [[unlikely]]
      return why_not();
    ipc::InputWriter* ring = ring_for(record.asset.index);
    const std::uint64_t now_ticks = read_clock(ring);
    const bool written = ring != nullptr &&
                         (!record.position || positions_.prepare(session_, *ring, *record.position)) &&
                         ipc::try_write(*ring, record, now_ticks);
    if (written && record.position) positions_.pass(*record.position);
    // Afterwards, because it makes a system call, and on a slow feed it is due with every record.
    if (now_ticks >= next_check_ticks_) [[unlikely]]
      maintain_quietly();
    if (!written) [[unlikely]]
      return why_not();
    ++published_;
    return PublishStatus::published;
  }

  template <class Record>
  PublishStatus try_publish(const Record& record) {
    const PublishStatus status = try_publish(record, [](ipc::InputWriter* ring) {
      if (ring != nullptr) ring->announce();
      return ticks_now();
    });
    if (session_.shard_count() == 1)
      next_slot_.store(session_.ring(0).next_slot(), std::memory_order_relaxed);
    return status;
  }

  // With one shard the slot is known before any check, and its line can travel while they are made.
  static void announce_early(const Impl* impl) {
    if (impl != nullptr) prefetch_for_write(impl->next_slot_.load(std::memory_order_relaxed));
  }

  template <class Record>
  void publish(const Record& record) {
    if (try_publish(record) != PublishStatus::published) [[unlikely]]
      publish_when_there_is_room(record);
  }

  template <class Record>
  void publish_all(std::span<const Record> records) {
    // Reading the clock costs more than writing a record, so a few records share one reading.
    constexpr std::size_t records_per_reading = 64;
    while (!records.empty()) {
      const auto run = records.first(std::min(records.size(), records_per_reading));
      const auto shared_reading = [now_ticks = ticks_now()](ipc::InputWriter*) { return now_ticks; };
      for (const Record& record : run) {
        if (try_publish(record, shared_reading) != PublishStatus::published) [[unlikely]]
          publish_when_there_is_room(record);
      }
      records = records.subspan(run.size());
    }
  }

  Counts flush() {
    wait_until([&] {
      return maintain_if_due() && positions_.tell_every_shard(session_) && session_.all_released() &&
             is_on_disk();
    });
    check_still_read();
    Counts counts = earlier_counts_;
    return counts += session_.counts();
  }

  std::uint64_t resume_position() {
    const std::uint64_t source = positions_.selected();
    std::optional<std::vector<std::string>> answer;
    wait_until([&] {
      look_for_engine();
      answer = ipc::ask_engine(options_.engine, ipc::PacketKind::resume, to_bytes(run(), source));
      return answer.has_value();
    });
    must_resume_ = false;
    const auto position = from_bytes<std::uint64_t>(answer->at(0));
    if (position != 0) positions_.note_resumption();
    return position;
  }

  void select_source(std::uint64_t key) { positions_.select(key); }

  void advance_to(std::uint64_t position) {
    wait_until([&] { return maintain_if_due() && positions_.advance(session_, position); });
  }

  std::uint64_t published() const { return published_; }
  std::uint64_t new_epochs() const { return new_epochs_; }

  ipc::SoleUse sole_use{"Producer"};

 private:
  // An asset is introduced to its shard before its first record. Null if there is no room for that.
  ipc::InputWriter* ring_for(std::uint32_t asset) {
    return rings_[asset] != nullptr ? rings_[asset] : introduce(asset);
  }

  [[gnu::noinline]] ipc::InputWriter* introduce(std::uint32_t asset) {
    ipc::InputWriter& ring = session_.ring(ipc::shard_of(names_[asset], session_.shard_count()));
    if (ipc::try_write_asset(ring, asset, names_[asset])) rings_[asset] = &ring;
    return rings_[asset];
  }

  template <class Record>
  [[gnu::noinline]] void publish_when_there_is_room(const Record& record) {
    // A full ring keeps the engine busy for longer than a nap, and its storage may need this core.
    wait_until([&] { return try_publish(record) == PublishStatus::published; },
               {{}, std::chrono::microseconds(100)});
  }

  template <class Condition>
  void wait_until(Condition condition,
                  ipc::Idler idler = {std::chrono::microseconds(500), std::chrono::microseconds(50)}) {
    std::optional<ipc::EngineWait> absence;
    while (!condition()) {
      if (options_.while_waiting) options_.while_waiting();
      if (engine_ended_) {
        if (!absence) absence.emplace(options_.engine, options_.timeout);
        absence->pause();
      } else {
        absence.reset();
        idler.rest();
      }
    }
  }

  PublishStatus why_not() const { return engine_ended_ ? PublishStatus::no_engine : PublishStatus::full; }

  std::uint64_t run() const { return session_.engine().header().run; }

  // Of all that the engine has read.
  bool is_on_disk() {
    const ipc::EngineLink& engine = session_.engine();
    return !engine.header().has_storage || (engine.header().has_stored_all && !session_.has_passed_on()) ||
           ipc::ask_engine(options_.engine, ipc::PacketKind::sync, to_bytes(run()));
  }

  // Looks after the connection, now and then. Returns whether new records may be written.
  [[gnu::noinline]] bool maintain() {
    needs_maintenance_ = true;
    check_still_read();
    look_for_engine();
    if (!write_carried_over()) return false;
    if (must_resume_) {
      throw MustResume(
          "the engine has started a new epoch and may have lost records; go on from resume_position()");
    }
    positions_.tell_every_shard(session_);
    next_check_ticks_ = session_.engine().next_check_ticks();
    needs_maintenance_ = false;
    return true;
  }

  bool maintain_if_due() { return (!needs_maintenance_ && ticks_now() < next_check_ticks_) || maintain(); }

  // Returns false for an error, which the next call then meets again and throws.
  [[gnu::noinline]] bool maintain_quietly() noexcept {
    try {
      maintain();
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }

  void check_still_read() const {
    if (session_.is_set_aside()) {
      throw Error("the engine no longer reads this feed, because something overwrote its shared memory");
    }
  }

  void look_for_engine() {
    engine_ended_ = session_.engine().has_ended();
    if (!engine_ended_) return;
    session_.let_go_of_engine();
    auto successor = ipc::EngineLink::open(options_.engine);
    if (!successor) return;
    if (session_.follow(*successor)) {
      engine_ended_ = false;
    } else if (successor->has_ended()) {
      return;  // the rings may have gone to a later one
    } else if (auto session = ipc::FeedSession::join(std::move(*successor), options_.feed)) {
      start_afresh(std::move(*session));
    }
  }

  void start_afresh(ipc::FeedSession session) {
    const auto unread = session_.take_unread_records();
    carried_over_.insert(carried_over_.begin(), unread.begin(), unread.end());
    earlier_counts_ += session_.counts();
    session_ = std::move(session);
    must_resume_ = positions_.forget() || must_resume_;
    needs_maintenance_ = true;
    ++new_epochs_;
    std::ranges::fill(rings_, nullptr);
    engine_ended_ = false;
  }

  bool write_carried_over() {
    for (; !carried_over_.empty(); carried_over_.pop_front()) {
      const ipc::UnreadMessage& message = carried_over_.front();
      ipc::InputWriter* ring = ring_for(message.header.asset);
      const auto fill = [&](char* body) { message.body.copy(body, message.body.size()); };
      if (ring == nullptr ||
          !ring->try_write(message.header.kind, message.header.asset, message.header.size, fill)) {
        return false;
      }
    }
    return true;
  }

  // Used by every record.
  std::atomic<const void*> next_slot_ = this;  // only a hint
  std::uint64_t next_check_ticks_ = 0;
  bool needs_maintenance_ = false;
  std::uint32_t owner_ = new_owner_number();
  std::vector<ipc::InputWriter*> rings_;  // by asset
  std::uint64_t published_ = 0;

  ProducerOptions options_;
  ipc::FeedSession session_;
  ipc::SourcePositions positions_;
  bool must_resume_ = false;
  bool engine_ended_ = false;
  std::uint64_t new_epochs_ = 0;
  std::deque<std::string> names_;  // by asset
  std::unordered_map<std::string_view, std::uint32_t> indexes_;
  std::deque<ipc::UnreadMessage> carried_over_;  // from an engine that ended; they go before any new record
  Counts earlier_counts_;                        // from engines that have ended
};

Producer::Producer(ProducerOptions options) : impl_(std::make_unique<Impl>(std::move(options))) {}
Producer::Producer(Producer&& other) noexcept = default;
Producer& Producer::operator=(Producer&& other) noexcept = default;
Producer::~Producer() = default;

Asset Producer::asset(std::string_view name) { return ipc::InUse(impl_)->asset(name); }

[[gnu::flatten]] PublishStatus Producer::try_publish(const Trade& trade) {
  Impl::announce_early(impl_.get());
  return ipc::InUse(impl_)->try_publish(trade);
}
[[gnu::flatten]] void Producer::publish(const Trade& trade) {
  Impl::announce_early(impl_.get());
  ipc::InUse(impl_)->publish(trade);
}
[[gnu::flatten]] void Producer::publish(std::span<const Trade> trades) {
  ipc::InUse(impl_)->publish_all(trades);
}

PublishStatus Producer::try_publish(const Bar& bar) { return ipc::InUse(impl_)->try_publish(bar); }
void Producer::publish(const Bar& bar) { ipc::InUse(impl_)->publish(bar); }
void Producer::publish(std::span<const Bar> bars) { ipc::InUse(impl_)->publish_all(bars); }

Counts Producer::flush() { return ipc::InUse(impl_)->flush(); }
std::uint64_t Producer::resume_position() { return ipc::InUse(impl_)->resume_position(); }
void Producer::select_source(std::uint64_t key) { ipc::InUse(impl_)->select_source(key); }
void Producer::advance_to(std::uint64_t position) { ipc::InUse(impl_)->advance_to(position); }
std::uint64_t Producer::published() const { return ipc::InUse(impl_)->published(); }
std::uint64_t Producer::new_epochs() const { return ipc::InUse(impl_)->new_epochs(); }

}  // namespace tapeline
