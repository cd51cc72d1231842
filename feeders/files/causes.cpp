#include "feeders/files/causes.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "feeders/files/text.hpp"
#include "feeders/files/time_format.hpp"

namespace tapeline::feeders {

std::string explain_number(Field field, std::string_view cell, const Layout& layout) {
  const std::string_view name = field == Field::amount && layout.holds_bars ? "volume" : name_of(field);
  if (cell.empty()) return fmt::format("the {} is missing", name);
  if (is_ambiguous_number(cell, layout.decimal_mark)) {
    return fmt::format("the {} {} may have decimals or thousands; give --decimal point or --decimal comma",
                       name, excerpt(cell));
  }
  if (proven_mark(cell)) {
    return fmt::format("the {} {} lacks this file's decimal mark, the {} (see --decimal)", name,
                       excerpt(cell), layout.decimal_mark == DecimalMark::comma ? "comma" : "point");
  }
  return fmt::format("the {} {} is not a number", name, excerpt(cell));
}

std::string explain_time(TimeFault fault, std::string_view date, std::string_view time,
                         const Layout& layout) {
  if (date.empty() && time.empty()) return "the time is missing";
  const std::string joined(trim(fmt::format("{} {}", trim(date), trim(time))));
  const std::string text = excerpt(joined);
  switch (fault) {
    case TimeFault::unsettled_order:
      return fmt::format("the date in {} may be day first or month first; give --time-format {} or {}", text,
                         excerpt(format_in_shape_of(joined, "%d", "%m")),
                         excerpt(format_in_shape_of(joined, "%m", "%d")));
    case TimeFault::stray_number:
      return fmt::format(
          "the time {} is a small number, unlike the first rows' times; if all are seconds since 1970, give "
          "--time-format %s",
          text);
    case TimeFault::unknown_zone:
      return fmt::format(
          "the zone in {} is neither UTC nor what {} has at that time; give --input-tz the zone that it "
          "stands for, such as America/New_York",
          text, layout.times.zone.name());
    case TimeFault::skipped_by_zone:
      return fmt::format("the time {} does not exist in {}, whose clocks skip it; check --input-tz", text,
                         layout.times.zone.name());
    case TimeFault::repeated_by_zone:
      return fmt::format("the time {} occurs twice in {} (--input-tz); add its offset from UTC", text,
                         layout.times.zone.name());
    default:
      if (layout.times.format.empty())
        return fmt::format("{} is not a time; if it is, give --time-format", text);
      return fmt::format("the time {} does not fit --time-format {}", text, excerpt(layout.times.format));
  }
}

std::string explain_outcome(Outcome outcome) {
  if (outcome == Outcome::time_in_january_1970) {
    return "the time is in January 1970, which a running engine refuses; check the time column (--columns) "
           "and --time-format";
  }
  const bool has_remedy = outcome == Outcome::negative_amount;
  return fmt::format("{}{}", describe(outcome),
                     has_remedy ? "; if the sign is the side, give --signed-amounts" : "");
}

std::string explain_partial_bar(const PerField<bool>& supplies, const ColumnChoice& columns,
                                std::string_view likely_close) {
  const auto is_missing = [&](Field field) { return !supplies[field]; };
  if (columns.is_named(Field::price) || std::ranges::count_if(bar_prices, is_missing) != 1) return "";
  const Field missing = *std::ranges::find_if(bar_prices, is_missing);
  const std::string choice =
      fmt::format("{}={}", name_of(missing), missing == Field::close ? likely_close : "NAME");
  return fmt::format("a bar's prices but no {}; give --columns {}, or name a price to read trades",
                     name_of(missing), contains(choice, ' ') ? excerpt(choice) : choice);
}

}  // namespace tapeline::feeders
