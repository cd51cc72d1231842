#include "feeders/kafka/topic_feed.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "feeders/files/text.hpp"
#include "feeders/kafka/bad_messages.hpp"
#include "feeders/kafka/message_parser.hpp"
#include "feeders/kafka/misfits.hpp"
#include "feeders/kafka/partition_feed.hpp"
#include "feeders/kafka/rejects_file.hpp"

namespace tapeline::kafka {
namespace {

constexpr std::string_view columns_advice =
    "--columns gives the paths in a message, such as time=data.T,asset=data.s,price=data.p,amount=data.q";

// Ends a wait for the brokers.
struct Stopped {};

struct Partition {
  PartitionFeed feed;
  std::optional<std::int64_t> end_offset;  // at which to stop

  bool is_done() const { return end_offset && feed.next_offset() >= *end_offset; }
};

class TopicFeed final : MessageSink {
 public:
  explicit TopicFeed(const FeedJob& job)
      : job_(job), consumer_(job.options.client, job.note), parser_(job.flags), bad_(job.note) {
    if (!job.flags.rejects_path.empty()) rejects_.emplace(job.flags.rejects_path);
  }

  FeedSummary run() {
    try {
      open();
      follow();
    } catch (const Stopped&) {
      if (job_.options.until_end && (partitions_.empty() || !is_every_partition(&Partition::is_done)))
        summary_.failure = "stopped before the end; the next feed goes on from here";
      flush();
    } catch (const Error& error) {
      if (messages_ == 0) throw;
      summary_.failure = error.what();
      flush();
    }
    return summarise();
  }

 private:
  void open() {
    const std::set<std::int32_t> numbers = choose_partitions(consumer_.client().connect(take_turn_));
    const std::string cluster = consumer_.cluster_id(take_turn_);
    for (const std::int32_t number : numbers) {
      const PartitionId id{cluster, job_.options.client.topic, number};
      ProducerOptions options = job_.producer;
      options.feed = id.feed_name(job_.producer.feed);
      partitions_.emplace(number, Partition{{id, std::move(options)}});
    }
    parser_.emplace(job_.reading());
    resume();
  }

  std::set<std::int32_t> choose_partitions(std::int32_t count) const {
    const std::string& topic = job_.options.client.topic;
    std::set<std::int32_t> numbers = job_.options.partitions;
    for (std::int32_t number = 0; job_.options.partitions.empty() && number < count; ++number)
      numbers.insert(number);
    if (const auto missing = numbers.lower_bound(count); missing != numbers.end())
      throw UsageError(fmt::format("{} has no partition {}; its last is {}", topic, *missing, count - 1));
    if (numbers.size() > job_.most_partitions) {
      throw UsageError(
          fmt::format("an engine takes at most {} partitions, not {}; share them with --partitions",
                      job_.most_partitions, numbers.size()));
    }
    for (const AcceptedGap& gap : job_.options.accepted_gaps) {
      if (!numbers.contains(gap.partition))
        throw UsageError(fmt::format("--accept-gap names {}[{}], which is not read", topic, gap.partition));
    }
    return numbers;
  }

  // Every gap is named before anything is read, so that one more run can settle them all.
  void resume() {
    std::vector<const PartitionFeed*> resumed;
    std::vector<std::string> gaps;
    for (auto& [number, partition] : partitions_) {
      if (!partition.feed.must_resume()) continue;
      const OffsetRange range = consumer_.range_of(number, take_turn_);
      if (job_.options.until_end && !partition.end_offset) partition.end_offset = range.end;
      if (!partition.feed.resume(range, job_.options.accepted_gaps, job_.note))
        gaps.push_back(partition.feed.explain_gap(range));
      resumed.push_back(&partition.feed);
    }
    if (!gaps.empty()) {
      std::for_each(gaps.begin(), gaps.end() - 1, job_.note);
      throw Error(gaps.back());
    }
    for (const PartitionFeed* feed : resumed) consumer_.read_from(feed->id().number, feed->next_offset());
  }

  void follow() {
    Throttle chores(std::chrono::milliseconds(100));
    while (true) {
      take_turn_();
      if (job_.options.until_end && is_every_partition(&Partition::is_done)) {
        if (flush()) return;
      } else {
        take(consumer_.take());
        if (!chores.allows()) continue;
      }
      do_chores();
    }
  }

  void do_chores() {
    consumer_.client().poll();
    job_.check_engine();
    bad_.report_if_due();
    constexpr std::uint64_t patience_messages = 100;
    if (trades_ == 0 && passed_over() >= patience_messages && !std::exchange(has_noted_no_trades_, true))
      job_.note(fmt::format("no message so far is a trade; {}", columns_advice));

    record_places();
    if (is_in_step()) return;
    job_.note(
        "the engine was restarted, and lost the records that were not on disk; going back to where it is");
    resume();
  }

  void take(Messages messages) {
    while (!messages.empty()) {
      const rd_kafka_message_t& first = *messages.front();
      const auto ends_run = [&](const rd_kafka_message_t* message) {
        return message->err != RD_KAFKA_RESP_ERR_NO_ERROR || message->partition != first.partition;
      };
      const auto run = static_cast<std::size_t>(std::ranges::find_if(messages, ends_run) - messages.begin());
      run == 0 ? take_news(first) : take_run(messages.first(run), partitions_.at(first.partition));
      messages = messages.subspan(std::max<std::size_t>(run, 1));
    }
  }

  void take_run(Messages run, Partition& partition) {
    if (partition.feed.must_resume()) return;
    const std::int64_t end_offset = partition.end_offset.value_or(INT64_MAX);
    const std::int64_t reached_offset = std::min(run.back()->offset + 1, end_offset);
    run = {run.begin(), std::ranges::lower_bound(run, end_offset, {}, &rd_kafka_message_t::offset)};
    current_ = &partition.feed;
    while (!run.empty()) {
      const bool had_trades = trades_ != 0;
      // Until a trade shows that the flags fit the topic, a run with others must be able to read it all
      // again.
      if (!had_trades) partition.feed.hold_at(run.front()->offset);
      const std::size_t count = parser_->parse(run, *this);
      messages_ += count;
      if (rejects_ && trades_ != 0) rejects_->store();
      partition.feed.publish();
      if (!had_trades && trades_ != 0) take_first_trades();
      run = run.subspan(count);
    }
    partition.feed.pass(reached_offset);
  }

  void take_first_trades() {
    for (auto& [number, partition] : partitions_) partition.feed.release();
    job_.on_first_trades(contents_);
  }

  void take_news(const rd_kafka_message_t& news) {
    const PartitionId id{.topic = job_.options.client.topic, .number = news.partition};
    if (news.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      Partition& partition = partitions_.at(news.partition);
      return partition.feed.pass(std::min(news.offset, partition.end_offset.value_or(INT64_MAX)));
    }
    const char* const cause = api().rd_kafka_message_errstr(&news);
    if (news.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) {
      const PartitionFeed& feed = partitions_.at(news.partition).feed;
      const OffsetRange range = consumer_.range_of(news.partition, take_turn_);
      if (!range.can_read_from(feed.next_offset())) throw Error(feed.explain_gap(range));
      // A broker that has just become the leader can refuse an offset that the partition has.
      consumer_.restart(news.partition, feed.next_offset());
    } else if (news.err < RD_KAFKA_RESP_ERR__END ||
               news.err == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) {
      // The library fetches again after a broker's error. After one of its own, such as messages that it
      // could not decompress, it may have gone on without them.
      consumer_.client().fail("cannot read " + id.label(), cause);
    }
    consumer_.client().note_trouble(fmt::format("{}: {}", id.label(), cause));
  }

  void add(const rd_kafka_message_t& message, const Trade& trade, std::string_view asset) override {
    try {
      current_->add(trade, asset, message.offset);
    } catch (const UsageError& error) {
      return reject(message, error.what());
    }
    ++trades_;
    contents_.prices |= trade.price.has_value();
    contents_.amounts |= trade.amount.has_value();
  }

  void reject(const rd_kafka_message_t& message, std::string_view cause) override {
    bad_.add(fmt::format("{}: {}", label_of(message), cause));
    if (rejects_) rejects_->add(parser_->line_to_keep(message));
    if (lacks_example()) example_ = quote(message);
  }

  void pass_over(const rd_kafka_message_t& message) override {
    if (!has_shown_passed_over_ && !feeders::trim(text_of(message)).empty()) {
      has_shown_passed_over_ = true;
      job_.note(fmt::format("{} has no trade; such messages are passed over", quote(message)));
    }
    if (lacks_example() && looks_like_data(text_of(message))) example_ = quote(message);
  }

  bool lacks_example() const { return trades_ == 0 && example_.empty(); }

  std::string label_of(const rd_kafka_message_t& message) const {
    return fmt::format("{}@{}", current_->id().label(), message.offset);
  }

  std::string quote(const rd_kafka_message_t& message) const {
    return fmt::format("{}: {}", label_of(message), feeders::excerpt(text_of(message)));
  }

  void record_places() {
    for (auto& [number, partition] : partitions_) partition.feed.record_place();
  }

  // Returns whether the engine has all that was read.
  bool flush() {
    record_places();  // all first, so that one sync stores them
    for (auto& [number, partition] : partitions_) partition.feed.flush();
    return is_in_step();
  }

  bool is_in_step() const {
    return is_every_partition([](const Partition& partition) { return !partition.feed.must_resume(); });
  }

  template <class Test>
  bool is_every_partition(Test test) const {
    return std::ranges::all_of(partitions_,
                               [&](const auto& entry) { return std::invoke(test, entry.second); });
  }

  std::uint64_t passed_over() const { return messages_ - trades_ - bad_.count(); }

  FeedSummary summarise() {
    bad_.report();
    for (const auto& [number, partition] : partitions_) {
      summary_.published += partition.feed.published();
      summary_.counts += partition.feed.flushed_counts();
    }
    summary_.passed_over = passed_over();
    summary_.bad_messages = bad_.count();
    if (summary_.failure.empty() && messages_ != 0 && !is_in_step())
      summary_.failure = "the engine was restarted, and lost records; the next feed reads them again";
    if (summary_.failure.empty() && trades_ == 0 && !example_.empty()) {
      summary_.failure =
          fmt::format("{}. No message was read as a trade, so the next feed reads them all again. {}",
                      example_, columns_advice);
    }
    return summary_;
  }

  const FeedJob& job_;
  const TakeTurn take_turn_ = [this] {
    if (job_.should_stop()) throw Stopped();
  };
  Consumer consumer_;
  std::optional<MessageParser> parser_;
  std::map<std::int32_t, Partition> partitions_;
  PartitionFeed* current_ = nullptr;  // whose messages are being parsed

  std::uint64_t messages_ = 0;
  std::uint64_t trades_ = 0;
  BadMessages bad_;
  std::optional<RejectsFile> rejects_;
  std::string example_;  // the first message that other flags might have made a trade
  feeders::FileContents contents_{.trades = true};
  bool has_shown_passed_over_ = false;
  bool has_noted_no_trades_ = false;
  FeedSummary summary_;
};

}  // namespace

FeedSummary feed_topic(const FeedJob& job) { return TopicFeed(job).run(); }

}  // namespace tapeline::kafka
