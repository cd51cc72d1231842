#include "feeders/kafka/message_parser.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <tapeline/error.hpp>

#include "feeders/files/rows.hpp"
#include "feeders/files/text.hpp"
#include "feeders/kafka/misfits.hpp"

namespace tapeline::kafka {
namespace {

using feeders::Field;

constexpr std::size_t most_message_bytes = 1 << 20;
// The asset of a message that names none. It is not UTF-8, so no message can name it.
constexpr std::string_view unnamed_asset = "\xFF";

feeders::FileOptions for_messages(feeders::FileOptions options) {
  options.paths = {"Kafka"};
  options.published = true;
  return options;
}

feeders::Layout layout_for(const feeders::Settings& settings) {
  if (settings.columns.by_position())
    throw UsageError("Kafka's messages are JSON, so --columns takes paths, such as time=data.T,price=data.p");
  feeders::Layout layout{
      .settings = &settings, .default_asset = std::string(unnamed_asset), .times = settings.times};
  layout.times.style = feeders::TimeStyle::dates;  // live times are not counters, nor ms of 1976
  if (settings.options.decimal == "point") layout.decimal_mark = feeders::DecimalMark::point;
  if (settings.options.decimal == "comma") layout.decimal_mark = feeders::DecimalMark::comma;
  return layout;
}

// Read as a trade, a bar would be its volume with no price.
class BarFinder final : public feeders::RowSink {
 public:
  void add(const feeders::RowGroup& group) override {
    for (std::size_t index = 0; index < group.size; ++index) {
      const auto has = [&](Field field) { return feeders::is_present(group.columns[field][index]); };
      if (std::ranges::any_of(feeders::bar_prices, has)) rows.push_back(group.rows[index].data());
    }
  }
  void reject(std::string_view /*row*/, std::string /*cause*/) override {}
  void pass_over(std::string_view /*row*/) override {}

  std::vector<const char*> rows;
};

}  // namespace

std::string_view text_of(const rd_kafka_message_t& message) {
  std::string_view text(static_cast<const char*>(message.payload), message.len);
  feeders::consume_prefix(text, feeders::byte_order_mark);
  return text;
}

MessageParser::MessageParser(feeders::FileOptions options)
    : settings_(for_messages(std::move(options))), layout_(layout_for(settings_)) {}

std::size_t MessageParser::parse(Messages messages, MessageSink& sink) {
  if (messages.front()->len > most_message_bytes) {
    sink.reject(*messages.front(), "the message is over the limit of 1 MiB");
    return 1;
  }
  messages = messages.first(lay_out(singly_left_ == 0 ? messages : messages.first(1)));
  if (singly_left_ != 0) --singly_left_;
  try {
    parsed_.parse(layout_);
  } catch (const Error& error) {
    // What ends a file, such as nesting over the limit, must cost only its own message here.
    if (messages.size() > 1) {
      singly_left_ = messages.size();
      return 0;
    }
    std::string_view cause = error.what();
    feeders::consume_prefix(cause, ":1: ");  // the line
    sink.reject(*messages.front(), cause);
    return 1;
  }
  deliver(messages, sink);
  return messages.size();
}

std::string MessageParser::line_to_keep(const rd_kafka_message_t& message) const {
  const std::string_view asset = fallback_asset(message);
  return line_with_asset(text_of(message), feeders::is_asset_name(asset) ? asset : "", layout_);
}

std::string_view MessageParser::fallback_asset(const rd_kafka_message_t& message) const {
  if (message.key_len == 0) return settings_.options.asset;
  return {static_cast<const char*>(message.key), message.key_len};
}

std::size_t MessageParser::lay_out(Messages messages) {
  feeders::Chunk& chunk = parsed_.chunk;
  chunk.resize(0);
  line_ends_.clear();
  for (const rd_kafka_message_t* message : messages) {
    if (message->len > most_message_bytes || chunk.text().size() > settings_.chunk_bytes) break;
    const std::string_view text = text_of(*message);
    const std::span line = chunk.room(text.size() + 1);
    text.copy(line.data(), text.size());
    // Like a line end, a tab is white space between JSON's tokens and an error inside its strings.
    if (feeders::contains(text, '\n') || feeders::contains(text, '\r'))
      std::ranges::replace_if(line, feeders::is_line_end, '\t');
    line.back() = '\n';
    chunk.resize(chunk.text().size() + line.size());
    line_ends_.push_back(chunk.text().size());
  }
  return line_ends_.size();
}

void MessageParser::deliver(Messages messages, MessageSink& sink) {
  BarFinder bars;
  if (std::ranges::any_of(parsed_.trades, [](const Trade& trade) { return !trade.price; }))
    feeders::read_json_rows(parsed_.chunk, layout_, bars);

  std::size_t next_trade = 0;
  auto next_bad = parsed_.bad_rows.begin();
  for (std::size_t index = 0; index < messages.size(); ++index) {
    const char* const line_end = parsed_.chunk.text().data() + line_ends_[index];
    if (next_bad != parsed_.bad_rows.end() && next_bad->row.data() < line_end) {
      sink.reject(*messages[index], (next_bad++)->cause);
      continue;
    }
    if (next_trade == parsed_.size() || parsed_.row(next_trade).data() >= line_end) {
      deliver_other(*messages[index], sink);
      continue;
    }
    const Trade& trade = parsed_.trades[next_trade];
    if (!trade.price && std::ranges::binary_search(bars.rows, parsed_.row(next_trade).data())) {
      sink.reject(*messages[index], "the message is a bar; --columns price=close reads it as a trade");
    } else {
      deliver_trade(*messages[index], trade, sink);
    }
    ++next_trade;
  }
}

void MessageParser::deliver_other(const rd_kafka_message_t& message, MessageSink& sink) const {
  if (!holds_array_of_trades(text_of(message), layout_)) return sink.pass_over(message);
  sink.reject(message, "the message holds an array of objects; send one trade in each message");
}

void MessageParser::deliver_trade(const rd_kafka_message_t& message, const Trade& trade,
                                  MessageSink& sink) const {
  const std::string_view named = parsed_.assets.names()[trade.asset.index];
  if (named != unnamed_asset) return sink.add(message, trade, named);
  const std::string_view asset = fallback_asset(message);
  if (feeders::is_asset_name(asset)) return sink.add(message, trade, asset);
  sink.reject(message,
              asset.empty()
                  ? "the message has neither an asset nor a key; give --columns asset=PATH, or --asset"
                  : fmt::format("the message has no asset, and its key is not UTF-8 of at most {} bytes",
                                max_asset_bytes));
}

}  // namespace tapeline::kafka
