#include "feeders/files/time_parser.hpp"

#include <algorithm>
#include <limits>

#include "feeders/files/digits.hpp"
#include "feeders/files/text.hpp"
#include "feeders/files/time_format.hpp"
#include "ipc/time_units.hpp"

namespace tapeline::feeders {
namespace {

constexpr absl::CivilSecond civil_epoch(1970, 1, 1);
constexpr std::int64_t day_seconds = day_ns / second_ns;
constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();
constexpr std::size_t usual_date_bytes = 10;

ParsedTime saturated(WideNanoseconds time_ns) {
  const auto narrow_ns = static_cast<std::int64_t>(time_ns);
  if (narrow_ns == time_ns) return {narrow_ns};
  return {time_ns < 0 ? lowest : highest};
}

ParsedTime failure(TimeFault fault) { return {.fault = fault}; }

std::uint64_t last_word(std::string_view text) { return load_word(text.data() + text.size() - 8); }

std::uint64_t last_bytes_mask(std::size_t count) { return count == 0 ? 0 : ~0ULL << (64 - 8 * count); }

// 9 to 19 digits. Zero for anything else.
inline std::uint64_t quick_epoch(std::string_view text) {
  if (text.size() < 9 || text.size() > 19) return 0;
  if (text.size() == 12 && text[0] <= '2') return 0;  // may be 202405131000
  const std::size_t leading = text.size() > 16 ? text.size() - 16 : text.size() - 8;
  const std::uint64_t head = first_digits(to_digits(load_word(text.data())), leading);
  if (find_non_digits(head) != 0) return 0;
  std::uint64_t value = value_of_digits(head);
  for (std::size_t offset = leading; offset < text.size(); offset += 8) {
    const std::uint64_t digits = to_digits(load_word(text.data() + offset));
    if (find_non_digits(digits) != 0) return 0;
    value = value * powers_of_ten[8] + value_of_digits(digits);
  }
  return value;
}

// Zero for what does not fit.
std::int64_t epoch_to_ns(std::uint64_t value) {
  std::int64_t time_ns = 0;
  return __builtin_mul_overflow(value, epoch_unit_ns(value), &time_ns) ? 0 : time_ns;
}

// Successive epoch times mostly differ only in their last eight digits, so they share a unit too. Converts
// cells for as long as that holds, and returns how many.
std::size_t parse_epoch_run(std::span<const std::string_view> cells, ParsedTime* times) {
  const std::string_view first = cells.front();
  const std::uint64_t value = quick_epoch(first);
  const std::uint64_t base = value - value % powers_of_ten[8];
  if (base == 0 || epoch_to_ns(base + powers_of_ten[8] - 1) == 0) return 0;
  const std::int64_t base_ns = epoch_to_ns(base);
  const std::int64_t unit_ns = epoch_unit_ns(base);

  // Two words, which may overlap, cover the shared digits.
  const std::size_t shared = first.size() - 8;
  const std::size_t second_word = shared > 8 ? shared - 8 : 0;
  const std::uint64_t mask = ~last_bytes_mask(shared < 8 ? 8 - shared : 0);
  const std::uint64_t head = load_word(first.data());
  const std::uint64_t middle = load_word(first.data() + second_word);

  std::size_t count = 0;
  for (; count < cells.size() && cells[count].size() == first.size(); ++count) {
    const char* const bytes = cells[count].data();
    const std::uint64_t changes = (load_word(bytes) ^ head) | (load_word(bytes + second_word) ^ middle);
    const std::uint64_t digits = to_digits(load_word(bytes + shared));
    if (((changes & mask) | find_non_digits(digits)) != 0) break;
    times[count] = {base_ns + value_of_digits(digits) * unit_ns};
  }
  return count;
}

// Txx:xx:xx with up to nine decimals, as ns since midnight. Negative for anything else.
std::int64_t quick_clock_ns(std::string_view text) {
  if (text.size() < 9 || text.size() > 19 || (text[0] != 'T' && text[0] != ' ')) return -1;
  const std::uint64_t digits = load_word(text.data() + 1) ^ load_word("00:00:00");
  constexpr std::uint64_t colons = 0x0000'FF00'00FF'0000;
  if ((find_non_digits(digits) | (digits & colons)) != 0) return -1;
  const std::uint64_t pairs = digits * 10 + (digits >> 8);
  const auto pair_at = [&](int offset) { return static_cast<std::int64_t>(pairs >> 8 * offset & 0xFF); };
  if (pair_at(0) > 23 || pair_at(3) > 59 || pair_at(6) > 59) return -1;
  const std::int64_t whole_ns = pair_at(0) * hour_ns + pair_at(3) * minute_ns + pair_at(6) * second_ns;
  if (text.size() == 9) return whole_ns;

  const std::size_t decimals = text.size() - 10;
  if (text[9] != '.' || decimals == 0 || !is_digit(text[10])) return -1;
  const std::uint64_t last_digits =
      to_digits(last_word(text)) & last_bytes_mask(std::min<std::size_t>(decimals, 8));
  if (find_non_digits(last_digits) != 0) return -1;
  const std::int64_t ninth_from_last = decimals == 9 ? (text[10] - '0') * powers_of_ten[8] : 0;
  return whole_ns + (ninth_from_last + value_of_digits(last_digits)) * powers_of_ten[9 - decimals];
}

// Digits are a date and time only from 1900 to 2199. There, fourteen are too large to be ms, and twelve
// are ms of 1976, which the input's other times must decide.
bool is_epoch(std::string_view text, TimeStyle style) {
  std::string_view rest = text;
  const auto run = std::ranges::find_if_not(text, is_digit) - text.begin();
  const bool has_likely_year = text >= "19" && text < "22";
  if (run == 12 && text.size() == 12 && has_likely_year) {
    if (style != TimeStyle::unsettled) return style == TimeStyle::epochs;
    return !consume_date(rest, DateOrder::unsettled) || !parse_clock(rest);
  }
  const bool may_be_date = (run == 8 && text.size() == 8) || (run == 14 && has_likely_year);
  return !may_be_date || !consume_date(rest, DateOrder::unsettled);
}

bool starts_with_date(std::string_view text, DateOrder order) {
  return consume_date(text, order).has_value();
}

}  // namespace

std::optional<DateOrder> proven_order(std::string_view text) {
  const bool fits_day_first = starts_with_date(trim(text), DateOrder::day_first);
  if (fits_day_first == starts_with_date(trim(text), DateOrder::month_first)) return std::nullopt;
  return fits_day_first ? DateOrder::day_first : DateOrder::month_first;
}

TimeParser::TimeParser(const TimeRules& rules)
    : rules_(rules),
      format_(with_four_digit_years(rules.format)),
      format_has_offset_(has_directive(format_, "zs")),
      format_has_zone_name_(has_directive(format_, "Z")),
      format_has_clock_(has_directive(format_, "HIklTRrXc")) {}

inline bool TimeParser::DateAndZone::surrounds(std::string_view text) const {
  return text.size() > usual_date_bytes + zone_bytes && load_word(text.data()) == date_head &&
         load_word(text.data() + 2) == date_tail && (last_word(text) & zone_mask) == zone;
}

ParsedTime TimeParser::parse(std::string_view text) {
  if (last_ && last_->surrounds(text)) {
    const std::string_view clock(text.begin() + usual_date_bytes, text.end() - last_->zone_bytes);
    if (const std::int64_t clock_ns = quick_clock_ns(clock); clock_ns >= 0) {
      return at(last_->days, clock_ns, last_->utc_offset_ns);
    }
  }
  if (!rules_.format.empty()) return parse_formatted(trim(text));
  if (const std::int64_t time_ns = epoch_to_ns(quick_epoch(text))) return {time_ns};
  return parse_any(trim(text));
}

void TimeParser::parse_column(std::span<const std::string_view> cells, ParsedTime* times) {
  std::size_t index = rules_.format.empty() && !cells.empty() ? parse_epoch_run(cells, times) : 0;
  for (; index < cells.size(); ++index) times[index] = parse(cells[index]);
}

ParsedTime TimeParser::parse(std::string_view date, std::string_view time) {
  time = trim(time);
  if (rules_.format.empty()) {
    if (time.size() > 9 && !parse_clock(time)) return parse(time);
    // 1500 is three in the afternoon, or 00:15:00 with its zeros dropped.
    if (time.size() == 4 && !contains(time, ':')) return failure(TimeFault::unreadable);
  } else if (const ParsedTime whole = parse(time); whole.fault != TimeFault::unreadable) {
    return whole;
  }
  return parse(joined_.assign(trim(date)).append(" ").append(time));
}

ParsedTime TimeParser::parse_any(std::string_view text) {
  if (const auto time_ns = parse_epoch(text); time_ns && is_epoch(text, rules_.style)) {
    const bool is_stray = rules_.style != TimeStyle::unsettled && is_small_epoch(*time_ns);
    return is_stray ? failure(TimeFault::stray_number) : saturated(*time_ns);
  }

  std::string_view rest = text;
  const auto days = consume_date(rest, rules_.date_order);
  if (!days) {
    const bool lacks_order =
        rules_.date_order == DateOrder::unsettled &&
        (starts_with_date(text, DateOrder::day_first) || starts_with_date(text, DateOrder::month_first));
    return failure(lacks_order ? TimeFault::unsettled_order : TimeFault::unreadable);
  }
  if (rest.empty()) return start_of(*days);
  const bool has_usual_date = text.size() - rest.size() == usual_date_bytes;
  // After a '-', only a clock with seconds is not an offset: FIX writes 20240513-10:00:01.
  if (contains("Tt_,", rest[0]) || (rest[0] == '-' && rest.size() > 6)) rest.remove_prefix(1);
  const auto clock = parse_clock(trim(rest));
  if (!clock) return failure(TimeFault::unreadable);
  if (has_usual_date) remember(text, *days, clock->utc_offset_ns);
  return at(*days, clock->since_midnight_ns, clock->utc_offset_ns);
}

void TimeParser::remember(std::string_view text, std::int64_t days,
                          std::optional<std::int64_t> utc_offset_ns) {
  const std::size_t clock_end = text.find_first_not_of("0123456789:.", usual_date_bytes + 1);
  const std::string_view zone = text.substr(std::min(clock_end, text.size()));
  const bool may_be_am_or_pm = contains(zone, 'm') || contains(zone, 'M');
  if (zone.size() > 8 || may_be_am_or_pm || contains(zone, ',')) return;
  if (quick_clock_ns(text.substr(usual_date_bytes, text.size() - usual_date_bytes - zone.size())) < 0) return;
  const std::uint64_t mask = last_bytes_mask(zone.size());
  last_ = {
      load_word(text.data()), load_word(text.data() + 2), last_word(text) & mask, mask, zone.size(), days,
      utc_offset_ns};
}

// The zone is applied here, not by Abseil, which would settle a skipped or repeated time silently.
ParsedTime TimeParser::parse_formatted(std::string_view text) {
  // Abseil's %s takes no fraction. With up to 11 whole digits, parse_epoch() takes seconds too.
  if (rules_.format == "%s" && text.find_first_of(".,") <= 11 &&
      text.find_first_of("eE") == std::string_view::npos) {
    if (const auto time_ns = parse_epoch(text)) return saturated(*time_ns);
  }
  const auto time = parse_with_format(format_, text);
  if (!time) return failure(TimeFault::unreadable);
  const std::int64_t time_ns = absl::ToUnixNanos(*time);
  if (format_has_offset_ || time_ns == lowest || time_ns == highest) return {time_ns};
  std::optional<std::int64_t> utc_offset_ns;
  if (format_has_zone_name_) {
    const absl::CivilSecond local = absl::ToCivilSecond(*time, absl::UTCTimeZone());
    const auto seconds = named_offset_seconds(format_, text, local, rules_.zone);
    if (!seconds) return failure(TimeFault::unknown_zone);
    utc_offset_ns = *seconds * second_ns;
  }
  const std::int64_t days = floor_divide(time_ns, day_ns);
  if (!format_has_clock_) return start_of(days);
  return at(days, static_cast<std::int64_t>(time_ns - WideNanoseconds{days} * day_ns), utc_offset_ns);
}

inline ParsedTime TimeParser::at(std::int64_t days, std::int64_t clock_ns,
                                 const std::optional<std::int64_t>& utc_offset_ns) {
  const WideNanoseconds local_ns = WideNanoseconds{days} * day_ns + clock_ns;
  if (utc_offset_ns) return saturated(local_ns - *utc_offset_ns);
  const std::int64_t local_seconds = days * day_seconds + clock_ns / second_ns;
  if (local_seconds < offset_begin_seconds_ || local_seconds >= offset_end_seconds_) {
    if (const TimeFault fault = look_up_offset(local_seconds); fault != TimeFault::none)
      return failure(fault);
  }
  return saturated(local_ns - offset_ns_);
}

ParsedTime TimeParser::start_of(std::int64_t days) const {
  constexpr std::int64_t safe_days = 100'000;  // their start fits in 64 bits, with room for any offset
  if (days < -safe_days || days > safe_days) return {days < 0 ? lowest : highest};
  if (rules_.start_of_date) return {rules_.start_of_date(days)};
  return {absl::ToUnixNanos(absl::FromCivil(civil_epoch + days * day_seconds, rules_.zone))};
}

TimeFault TimeParser::look_up_offset(std::int64_t local_seconds) {
  const absl::TimeZone::TimeInfo found = rules_.zone.At(civil_epoch + local_seconds);
  if (found.kind == absl::TimeZone::TimeInfo::SKIPPED) return TimeFault::skipped_by_zone;
  if (found.kind == absl::TimeZone::TimeInfo::REPEATED) return TimeFault::repeated_by_zone;
  offset_ns_ = (local_seconds - absl::ToUnixSeconds(found.pre)) * second_ns;

  absl::TimeZone::CivilTransition change;
  const bool has_previous = rules_.zone.PrevTransition(found.pre + absl::Seconds(1), &change);
  offset_begin_seconds_ = has_previous ? std::max(change.from, change.to) - civil_epoch : lowest;
  const bool has_next = rules_.zone.NextTransition(found.pre, &change);
  offset_end_seconds_ = has_next ? std::min(change.from, change.to) - civil_epoch : highest;
  return TimeFault::none;
}

}  // namespace tapeline::feeders
