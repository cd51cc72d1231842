#include <simdjson.h>

#include <algorithm>
#include <array>
#include <bit>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <tapeline/error.hpp>

#include "feeders/files/rows.hpp"
#include "feeders/files/text.hpp"

namespace tapeline::feeders {
namespace {

namespace json = simdjson::ondemand;

static_assert(simdjson::SIMDJSON_PADDING <= text_padding_bytes);
static_assert(simdjson::SIMDJSON_PADDING >= cell_padding_bytes);

constexpr int max_depth = 32;

// A message's kind is its `type` (Coinbase) or its `e` (Binance).
constexpr auto trade_kinds = std::to_array<std::string_view>({"trade", "aggTrade", "match"});
// These have a trade's keys, but are orders or summaries.
constexpr auto lookalike_kinds =
    std::to_array<std::string_view>({"ticker", "received", "open", "done", "change", "activate", "24hrTicker",
                                     "1hTicker", "4hTicker", "1dTicker"});
// The trade before a subscription. After a reconnection it is a repeat, which only its id can show.
constexpr std::string_view replayed_trade_kind = "last_match";

template <class Kinds>
bool is_one_of(const Kinds& kinds, std::string_view kind) {
  return std::ranges::find(kinds, kind) != kinds.end();
}

// Many feeds give a trade's side as its `type`: buy, SELL, buy-limit, s.
bool is_side(std::string_view kind) {
  const std::string side = absl::AsciiStrToLower(std::string(kind));
  return side.starts_with("buy") || side.starts_with("sell") ||
         is_one_of(std::array{"b", "s", "bid", "ask"}, side);
}

std::string_view key_of(json::field& field) {
  const char* const begin = field.key().raw();
  const char* end = begin;
  while (*end != '"' && *end != '\\') ++end;
  return *end == '"' ? std::string_view(begin, end) : field.unescaped_key().value();
}

// Numbers stay text, so that they are converted exactly as in CSV.
std::string_view text_of(json::value& value) {
  const std::string_view token = trim(value.raw_json_token());
  if (token == "null") return token.substr(0, 0);
  if (token.size() < 2 || token.front() != '"') return token;
  return contains(token, '\\') ? value.get_string().value() : token.substr(1, token.size() - 2);
}

// Walks each message once, and picks up the fields as their keys go by.
class JsonRows {
 public:
  JsonRows(const Chunk& chunk, const Layout& layout, RowSink& sink)
      : chunk_(chunk), layout_(layout), columns_(layout.settings->columns), sink_(sink) {
    for (const Field field : all_fields) {
      if (columns_.is_named(field)) named_.fields |= 1U << static_cast<int>(field);
    }
  }

  void read() {
    thread_local CsvScanner scanner;
    std::uint32_t begin = 0;
    for (const std::uint32_t end : scanner.scan(chunk_.text(), no_separator).cells) {
      row_ = chunk_.text().substr(begin, end - begin);
      begin = end + 1;
      if (!trim(row_).empty()) read_message();
    }
    flush();
  }

 private:
  // The named fields whose paths lead through the current object, and how much of them that took.
  struct Paths {
    unsigned fields = 0;
    std::size_t matched_bytes = 0;
  };

  struct KnownKey {
    std::string key;
    std::optional<UsualName> usual;
  };

  void read_message() {
    thread_local json::parser parser;
    cells_ = {};
    kind_ = {};
    nested_field_.reset();
    try {
      json::document document = parser.iterate(row_.data(), row_.size(), row_.size() + text_padding_bytes);
      if (document.type() == json::json_type::array) {
        walk_array(document.get_array(), 1);
      } else {
        walk_object(document.get_object(), 1, named_);
      }
      if (document.current_location().error() == simdjson::SUCCESS) {
        return reject("there is more on the line after the JSON value");
      }
    } catch (const simdjson::simdjson_error& error) {
      const bool bad_encoding = error.error() == simdjson::UTF8_ERROR;
      return reject(bad_encoding ? "the text is not UTF-8" : "the line is not a valid JSON object");
    }
    if (!is_record()) {
      flush();
      return sink_.pass_over(row_);
    }
    if (nested_field_) return reject(fmt::format("the {} is an object or an array", name_of(*nested_field_)));
    add();
  }

  void add() {
    for (const Field field : all_fields) group_.columns[field][group_.size] = cells_[field];
    group_.rows[group_.size++] = row_;
    // Unescaped text lasts only until the parser's next message.
    if (group_.size == RowGroup::capacity || contains(row_, '\\')) flush();
  }

  void reject(std::string cause) {
    flush();
    sink_.reject(row_, std::move(cause));
  }

  void flush() {
    if (group_.size != 0) sink_.add(group_);
    group_.size = 0;
  }

  bool is_record() const {
    if (std::ranges::none_of(number_fields, [&](Field field) { return is_present(cells_[field]); }))
      return false;
    if (kind_.empty() || is_one_of(trade_kinds, kind_)) return true;
    if (is_one_of(lookalike_kinds, kind_)) return false;
    if (kind_ == replayed_trade_kind) return columns_.is_named(Field::trade_id);
    const auto is_missing = [&](Field field) {
      return columns_.is_named(field) && !is_present(cells_[field]);
    };
    const bool has_time = is_present(cells_[Field::time]) || is_present(cells_[Field::date]);
    return (has_time && std::ranges::none_of(number_fields, is_missing)) || is_side(kind_);
  }

  // NOLINTBEGIN(misc-no-recursion): max_depth bounds it
  void walk_object(json::object object, int depth, Paths paths) {
    check_depth(depth);
    std::size_t index = 0;
    for (json::field field : object) {
      const std::string_view key = key_of(field);
      json::value& value = field.value();
      const auto [ending, continuing] = follow(paths, key);
      unsigned targets = ending;
      if (depth == 1 && ending == 0) targets = usual_target(key, index++);
      const bool is_kind = depth <= 2 && (key == "e" || (depth == 1 && key == "type"));

      const bool is_nested = walk_nested(value, depth, {continuing, paths.matched_bytes + key.size() + 1});
      if (is_nested && targets != 0) nested_field_ = static_cast<Field>(std::countr_zero(targets));
      if (targets == 0 && !is_kind) continue;
      const std::string_view text = is_nested ? row_.substr(0, 0) : text_of(value);
      if (is_kind) kind_ = text;
      for (; targets != 0; targets &= targets - 1) cells_.values[std::countr_zero(targets)] = text;
    }
  }

  void walk_array(json::array array, int depth) {
    check_depth(depth);
    for (json::value value : array) walk_nested(value, depth, {});
  }

  bool walk_nested(json::value& value, int depth, Paths paths) {
    const json::json_type type = value.type();
    if (type == json::json_type::object) walk_object(value.get_object(), depth + 1, paths);
    if (type == json::json_type::array) walk_array(value.get_array(), depth + 1);
    return type == json::json_type::object || type == json::json_type::array;
  }
  // NOLINTEND(misc-no-recursion)

  // The fields whose paths end with this key, and those that go on below it.
  std::pair<unsigned, unsigned> follow(Paths paths, std::string_view key) const {
    unsigned ending = 0;
    unsigned continuing = 0;
    for (unsigned rest = paths.fields; rest != 0; rest &= rest - 1) {
      std::string_view path = columns_.names.values[std::countr_zero(rest)];
      path.remove_prefix(paths.matched_bytes);
      if (path.empty() || key.empty() || path[0] != key[0] || !consume_prefix(path, key)) continue;
      if (path.empty()) ending |= rest & -rest;
      if (path.starts_with('.')) continuing |= rest & -rest;
    }
    return {ending, continuing};
  }

  // Messages mostly repeat the keys of the one before, in the same order.
  unsigned usual_target(std::string_view key, std::size_t index) {
    if (index == known_keys_.size()) known_keys_.emplace_back();
    KnownKey& known = known_keys_[index];
    if (known.key != key) known = {std::string(key), find_usual_name(key)};
    if (!known.usual) return 0;
    const auto [field, rank] = *known.usual;
    if (columns_.is_named(field) || (is_present(cells_[field]) && ranks_[field] <= rank)) return 0;
    ranks_[field] = rank;
    return 1U << static_cast<int>(field);
  }

  void check_depth(int depth) const {
    if (depth <= max_depth) return;
    throw Error(fmt::format("{}:{}: the JSON is nested deeper than the limit of {}", layout_.name,
                            chunk_.line_of(row_), max_depth));
  }

  const Chunk& chunk_;
  const Layout& layout_;
  const ColumnChoice& columns_;
  RowSink& sink_;
  Paths named_;
  std::vector<KnownKey> known_keys_;
  RowGroup group_;

  // Of the current message.
  std::string_view row_;
  std::string_view kind_;
  PerField<std::string_view> cells_;
  std::optional<Field> nested_field_;  // one whose value is an object or an array
  PerField<std::size_t> ranks_;
};

}  // namespace

void read_json_rows(const Chunk& chunk, const Layout& layout, RowSink& sink) {
  JsonRows(chunk, layout, sink).read();
}

}  // namespace tapeline::feeders
