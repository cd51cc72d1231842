// What a row can supply, the names it usually goes by, and the --columns flag.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tapeline::feeders {

// A bar's volume is its `amount`.
enum class Field : std::uint8_t {
  time,
  date,
  asset,
  price,
  amount,
  user_id,
  trade_id,
  open,
  high,
  low,
  close
};

inline constexpr std::array all_fields{Field::time,   Field::date,    Field::asset,    Field::price,
                                       Field::amount, Field::user_id, Field::trade_id, Field::open,
                                       Field::high,   Field::low,     Field::close};
inline constexpr std::array bar_prices{Field::open, Field::high, Field::low, Field::close};
inline constexpr std::array number_fields{Field::price, Field::amount, Field::open,
                                          Field::high,  Field::low,    Field::close};

template <class Value>
struct PerField {
  std::array<Value, all_fields.size()> values{};

  Value& operator[](Field field) { return values[static_cast<std::size_t>(field)]; }
  const Value& operator[](Field field) const { return values[static_cast<std::size_t>(field)]; }
};

// The column of each field, from 0.
using Positions = PerField<std::optional<std::size_t>>;

std::string_view name_of(Field field);

// Without letter case, spaces, underscores, <> or the full stop of an abbreviation.
std::string normalize_name(std::string_view name);

struct UsualName {
  Field field;
  std::size_t rank;  // of two names for a field, the lower wins
};

// A trade id has no usual name: ids that repeat across exchanges would drop trades silently.
std::optional<UsualName> find_usual_name(std::string_view name);

// Either positions or names, or neither. Fields that are not named keep their usual names.
struct ColumnChoice {
  Positions positions;
  std::size_t position_count = 0;
  PerField<std::string> names;

  bool by_position() const { return position_count != 0; }
  bool is_named(Field field) const { return !names[field].empty(); }
};

// Throws UsageError.
ColumnChoice parse_columns(std::string_view flag);

}  // namespace tapeline::feeders
