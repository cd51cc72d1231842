#include "feeders/files/fields.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <tapeline/error.hpp>

#include "feeders/files/text.hpp"

namespace tapeline::feeders {
namespace {

constexpr PerField<std::string_view> field_names{
    {"time", "date", "asset", "price", "amount", "user_id", "trade_id", "open", "high", "low", "close"}};

constexpr auto usual_names = std::to_array<std::pair<std::string_view, Field>>({
    {"time", Field::time},     {"timestamp", Field::time},  {"tradetimestamp", Field::time},
    {"datetime", Field::time}, {"date", Field::date},       {"asset", Field::asset},
    {"symbol", Field::asset},  {"ticker", Field::asset},    {"pair", Field::asset},
    {"price", Field::price},   {"value", Field::price},     {"amount", Field::amount},
    {"qty", Field::amount},    {"quantity", Field::amount}, {"size", Field::amount},
    {"volume", Field::amount}, {"vol", Field::amount},      {"userid", Field::user_id},
    {"open", Field::open},     {"high", Field::high},       {"low", Field::low},
    {"close", Field::close},
});

[[noreturn]] void refuse(std::string_view cause) { throw UsageError(fmt::format("--columns: {}", cause)); }

Field parse_field(std::string_view name) {
  if (normalize_name(name) == "tradeid") return Field::trade_id;
  if (const auto usual = find_usual_name(name)) return usual->field;
  refuse(fmt::format("{} is not a field; they are {}, and _ passes over a column", excerpt(name),
                     fmt::join(field_names.values, ", ")));
}

void check_positions(const Positions& positions) {
  const auto is_placed = [&](Field field) { return positions[field].has_value(); };
  if (!is_placed(Field::time) && !is_placed(Field::date)) refuse("one of the columns must be the time");
  if (std::ranges::none_of(number_fields, is_placed)) refuse("there is neither a price nor an amount");
  if (std::ranges::any_of(bar_prices, is_placed) && !std::ranges::all_of(bar_prices, is_placed)) {
    refuse("a bar needs open, high, low and close; call a lone one `price`");
  }
}

}  // namespace

std::string_view name_of(Field field) { return field_names[field]; }

std::string normalize_name(std::string_view name) {
  consume_prefix(name, "#");
  std::string normal;
  for (const char byte : trim(name)) {
    if (!contains(" _<>", byte)) normal += absl::ascii_tolower(byte);
  }
  if (normal.ends_with('.')) normal.pop_back();
  return normal;
}

std::optional<UsualName> find_usual_name(std::string_view name) {
  const std::string normal = normalize_name(name);
  for (std::size_t rank = 0; rank < usual_names.size(); ++rank) {
    if (usual_names[rank].first == normal) return UsualName{usual_names[rank].second, rank};
  }
  return std::nullopt;
}

ColumnChoice parse_columns(std::string_view flag) {
  ColumnChoice choice;
  if (flag.empty()) return choice;
  const bool by_name = contains(flag, '=');
  const std::vector<std::string> items = absl::StrSplit(std::string(flag), ',');
  for (const std::string_view item : items) {
    if (contains(item, '=') != by_name)
      refuse("give either positions (time,_,price) or names (time=T,price=p)");
    const std::size_t position = by_name ? 0 : choice.position_count++;
    if (trim(item) == "_") continue;

    const std::size_t equals = item.find('=');
    const Field field = parse_field(item.substr(0, equals));
    if (choice.positions[field] || choice.is_named(field))
      refuse(fmt::format("{} is given twice", name_of(field)));
    if (by_name) {
      choice.names[field] = trim(item.substr(equals + 1));
      if (!choice.is_named(field)) refuse(fmt::format("{} lacks a name", excerpt(item)));
    } else {
      choice.positions[field] = position;
    }
  }
  if (choice.by_position()) check_positions(choice.positions);
  const auto is_chosen = [&](Field field) { return choice.positions[field] || choice.is_named(field); };
  if (is_chosen(Field::price) && std::ranges::any_of(bar_prices, is_chosen)) {
    refuse("a trade has a price and a bar has open, high, low and close; give one or the other");
  }
  return choice;
}

}  // namespace tapeline::feeders
