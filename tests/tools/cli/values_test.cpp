// How numbers, times and text are written, against other implementations.
#include "tools/output/values.hpp"

#include <cmath>
#include <random>

#include <absl/time/time.h>

#include "tests/support/catch.hpp"
#include "tools/output/escaping.hpp"

namespace tapeline::testing {
namespace {

TEST_CASE("decimals of every length are printed as the C library would") {
  std::mt19937_64 random(1);
  for (int count = 0; count < 200'000; ++count) {
    const auto power = [&](std::uint64_t most) {
      return std::pow(10.0, static_cast<double>(random() % most));
    };
    const double number = static_cast<double>(random() % static_cast<std::uint64_t>(power(16))) / power(10);
    std::array<char, 32> expected{};
    std::snprintf(expected.data(), expected.size(), "%.15g", number);
    fmt::memory_buffer rounded;
    fmt::memory_buffer shortest;
    output::append(rounded, output::Rounded{number});
    output::append(shortest, number);
    if (fmt::to_string(rounded) != expected.data() || fmt::to_string(shortest) != expected.data())
      FAIL(fmt::to_string(rounded) << " and " << fmt::to_string(shortest) << " for " << expected.data());
  }
}

template <class Value>
std::string text_of(Value value) {
  fmt::memory_buffer text;
  output::append(text, value);
  return fmt::to_string(text);
}

TEST_CASE("any number is printed as fmt would, and rounded as the C library would") {
  const auto check = [](double number) {
    std::array<char, 32> rounded{};
    std::snprintf(rounded.data(), rounded.size(), "%.15g", number);
    if (text_of(output::Rounded{number}) != rounded.data() || text_of(number) != fmt::to_string(number))
      FAIL(text_of(output::Rounded{number})
           << " and " << text_of(number) << " for " << fmt::to_string(number));
  };
  const auto check_around = [&](double number) {
    for (const double near : {std::nextafter(number, 0), number, std::nextafter(number, 1e300), -number})
      check(near);
  };
  check_around(0);
  for (int exponent = -20; exponent < 60; ++exponent) {
    check_around(std::ldexp(1, exponent));
    for (const char* digits : {"1", "9.999999999999994", "9.999999999999995", "9.99999999999999"})
      check_around(std::stod(fmt::format("{}e{}", digits, exponent)));
  }
  std::mt19937_64 random(2);
  for (int count = 0; count < 50'000; ++count) {
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    check_around(std::ldexp(static_cast<double>(random() >> (11 + below(53))), -below(70)));
    // As near as can be to halfway between two roundings.
    check_around(std::stod(fmt::format("{}5e-{}", random() % 1'000'000'000'000'000, below(21))));
    const std::uint64_t whole = random() >> below(64);
    if (text_of(whole) != std::to_string(whole)) FAIL(text_of(whole) << " for " << whole);
  }
}

TEST_CASE("any time is printed as Abseil would") {
  const auto check = [](std::int64_t ns) {
    int decimals = 9;
    for (std::int64_t unit = 1'000; decimals != 0 && ns % unit == 0; unit *= 1'000) decimals -= 3;
    const std::string expected = absl::FormatTime(fmt::format("%Y-%m-%dT%H:%M:%E{}SZ", decimals),
                                                  absl::FromUnixNanos(ns), absl::UTCTimeZone());
    if (text_of(output::Time{ns}) != expected) FAIL(text_of(output::Time{ns}) << " for " << expected);
  };
  for (const std::int64_t ns : {INT64_MIN, INT64_MAX, std::int64_t{-1}, std::int64_t{0}}) check(ns);
  std::mt19937_64 random(3);
  for (int count = 0; count < 10'000; ++count) {
    const std::int64_t ns = static_cast<std::int64_t>(random()) >> random() % 24;
    for (std::int64_t unit = 1; unit <= 1'000'000'000'000; unit *= 1'000) check(ns - ns % unit);
  }
}

TEST_CASE("text is taken for plain only if no byte of it is special") {
  for (std::size_t size = 1; size <= 26; ++size) {
    for (std::size_t place = 0; place < size; ++place) {
      for (int byte = 0; byte < 256; ++byte) {
        std::string text(size, 'a');
        text[place] = static_cast<char>(byte);
        std::string copy(size, ' ');
        const bool is_plain = byte >= '-' && byte <= '~' && byte != ';' && byte != '\\';
        if (output::copy_if_plain(copy.data(), text) != is_plain || copy != text)
          FAIL(byte << " at " << place << " of " << size);
      }
    }
  }
}

}  // namespace
}  // namespace tapeline::testing
