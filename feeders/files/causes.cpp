#include "feeders/files/causes.hpp"

#include <fmt/core.h>

#include "feeders/files/text.hpp"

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
  const std::string text = excerpt(trim(fmt::format("{} {}", date, time)));
  switch (fault) {
    case TimeFault::unsettled_order:
      return fmt::format(
          "the date in {} may be day first or month first; give --time-format, such as '%d/%m/%Y %H:%M:%S'",
          text);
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

}  // namespace tapeline::feeders
