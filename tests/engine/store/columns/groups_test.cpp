#include <cmath>

#include "engine/store/columns/decimals.hpp"
#include "tests/engine/store/columns/samples.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using store::group_size;
using store::Trend;
using store::Word;

std::size_t any_size(Random& random) {
  return random.pick<std::size_t>({group_size, static_cast<std::size_t>(random.between(1, 9)),
                                   static_cast<std::size_t>(random.between(1, group_size))});
}

template <class Make>
double bits_each(Make make) {
  Random random(1);
  std::vector<decltype(make(random))> values(group_size);
  for (auto& value : values) value = make(random);
  ArchiveWriter out;
  if constexpr (std::is_same_v<decltype(make(random)), double>) {
    store::put_decimals(values, Trend::scattered, out);
  } else {
    store::put_integers(values, out);
  }
  return 8.0 * static_cast<double>(out.bytes.size()) / group_size;
}

TEST_CASE("Any integers come back") {
  for (const auto seed : seeds(3'000)) {
    CAPTURE(seed);
    Random random(seed);
    const std::vector<Word> values = hostile_words(random, any_size(random));
    std::vector<Word> scratch = values;
    ArchiveWriter out;
    (seed % 2 == 0 ? store::put_integers : store::put_deltas)(
        scratch, out, seed % 4 < 2 ? store::Packing::tight : store::Packing::quick);
    ArchiveReader in(out.bytes);
    (seed % 2 == 0 ? store::take_integers : store::take_deltas)(in, scratch);
    REQUIRE(scratch == values);
    REQUIRE(in.rest().empty());
  }
}

TEST_CASE("Any doubles come back bit for bit") {
  for (const auto seed : seeds(2'000)) {
    CAPTURE(seed);
    Random random(seed);
    const Trend trend = random.pick({Trend::scattered, Trend::walking});
    const std::vector<double> values = hostile_doubles(random, any_size(random));
    ArchiveWriter out;
    store::put_decimals(values, trend, out);
    ArchiveReader in(out.bytes);
    std::vector<double> decoded(values.size());
    store::take_decimals(in, trend, decoded);
    REQUIRE(to_bytes(decoded) == to_bytes(values));
    REQUIRE(in.rest().empty());
  }
}

TEST_CASE("Integers take little more than the bits that vary") {
  CHECK(bits_each([](Random&) -> Word { return 0; }) * group_size == 8);
  CHECK(bits_each([](Random& random) -> Word { return day_ns + random.between(0, 15) * minute_ns; }) < 4.6);
  CHECK(bits_each([](Random& random) -> Word { return random.between(0, 60) == 0 ? INT64_MAX : 7; }) < 1);
  CHECK(bits_each([](Random& random) -> Word {
          return random.between(0, 60) == 0 ? 1'000'000 : random.between(-1, 1);
        }) < 3.5);
  CHECK(bits_each([](Random& random) -> Word { return random.between(INT64_MIN, INT64_MAX); }) < 65);
}

TEST_CASE("Doubles take little more than their digits") {
  const auto cents = [](Random& random) { return static_cast<double>(random.between(0, 1'023)) / 100; };
  CHECK(bits_each(cents) < 10.3);
  CHECK(bits_each([&](Random& random) { return cents(random) + cents(random) + cents(random); }) < 14);
  CHECK(bits_each([&](Random& random) {
          return random.between(0, 3) == 0 ? pack(std::nullopt) : cents(random);
        }) < 12);
  CHECK(bits_each([&](Random& random) { return std::sqrt(cents(random) + 1); }) < 60);
  CHECK(bits_each([](Random& random) { return std::exp(3 * random.normal()); }) < 70);
}

}  // namespace
}  // namespace tapeline::testing
