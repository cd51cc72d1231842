// The outlier view's parts, in states that trades would take too long to reach, and the vector kernels.
#include <limits>
#include <map>

#include <hwy/targets.h>

#include "engine/views/day_counts.hpp"
#include "engine/views/histogram.hpp"
#include "engine/views/kernels.hpp"
#include "ipc/record_checks.hpp"
#include "tests/model/market.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::views {
namespace {

using testing::Random;
using testing::seeds;
using Limits = std::numeric_limits<double>;
using BucketCounts = std::map<Bucket, std::uint64_t>;

BucketCounts read_upwards(const Histogram& histogram) {
  BucketCounts counts;
  for (Bucket next = histogram.next_above(0); next != no_bucket; next = histogram.next_above(next)) {
    counts[next] = histogram.count(next);
  }
  return counts;
}

BucketCounts read_downwards(const Histogram& histogram) {
  BucketCounts counts;
  for (Bucket next = histogram.next_below(no_bucket); next != no_bucket; next = histogram.next_below(next)) {
    counts[next] = histogram.count(next);
  }
  return counts;
}

TEST_CASE("a histogram counts past 2^32, and back to nothing") {
  constexpr std::int64_t wrap = std::int64_t{1} << 32;
  PagePool pool;
  Histogram histogram(pool);
  std::uint64_t expected = 0;
  for (const std::int64_t change : {wrap - 1, 1L, 1L, -2L, 4 * wrap + 1, -wrap, 5 - 4 * wrap}) {
    histogram.add_settled(700, change);
    histogram.release_empty_pages();
    CHECK(read_upwards(histogram) == BucketCounts{{700, expected += change}});
  }
  histogram.add_settled(700, -5);
  CHECK(read_downwards(histogram).empty());
}

TEST_CASE("whole pages count past what a cell holds, and leave nothing behind") {
  const auto start = GENERATE(std::uint64_t{1}, std::uint64_t{40'000}, std::uint64_t{1} << 32);
  PagePool pool;
  Histogram histogram(pool);
  histogram.add_settled(65, static_cast<std::int64_t>(start));
  const CountPage page{3, UINT16_MAX};
  for (int times = 0; times < 2; ++times) histogram.add_settled(64, page, Histogram::Sign::plus);
  CHECK(read_upwards(histogram) == BucketCounts{{64, 6}, {65, start + std::uint64_t{2} * UINT16_MAX}});
  for (int times = 0; times < 2; ++times) histogram.add_settled(64, page, Histogram::Sign::minus);
  CHECK(read_upwards(histogram) == BucketCounts{{65, start}});

  histogram.add_settled(65, -static_cast<std::int64_t>(start));
  histogram.add_settled(66, 9);
  histogram.add_settled(64, CountPage{0, 0, 9}, Histogram::Sign::minus);
  histogram.release_empty_pages();
  histogram.add_settled(700, 1);  // on the same memory
  CHECK(read_upwards(histogram) == BucketCounts{{700, 1}});
}

TEST_CASE("a day's pages come back as they were, whether sparse or dense, and from their bytes") {
  const auto counts_in = [](const DayCounts& day) {
    BucketCounts found;
    day.for_each([&](Bucket bucket, std::uint64_t count) { found[bucket] += count; });
    return found;
  };
  for (const std::uint64_t seed : seeds(200)) {
    CAPTURE(seed);
    Random random(seed);
    DayCounts day;
    BucketCounts expected;
    std::uint64_t total = 0;
    for (int pages = 0; pages < 5; ++pages) {
      const auto first = static_cast<Bucket>(page_buckets * random.between(0, 9));
      const double used_share = random.pick({0.05, 0.3, 1.0});
      const std::int64_t most = random.pick({1, 15, 16, 255, 256, 4'096, UINT16_MAX});
      CountPage page{1};
      for (std::uint16_t& count : page) {
        if (random.chance(used_share)) count = static_cast<std::uint16_t>(random.between(1, most));
      }
      day.add_page(first, page);
      for (Bucket cell = 0; cell < page_buckets; ++cell) {
        if (page[cell] != 0) expected[first + cell] += page[cell];
        total += page[cell];
      }
    }
    REQUIRE(counts_in(day) == expected);
    DayCounts again;
    REQUIRE(again.read(day.bytes(), total) == total);
    REQUIRE(counts_in(again) == expected);
    REQUIRE_THROWS_AS(again.read(day.bytes(), total - 1), Malformed);
    REQUIRE_THROWS_AS(again.read(day.bytes().substr(0, day.bytes().size() - 1), total), Malformed);
  }
}

TEST_CASE("a packed page is refused if it is out of line, has too few or many digits, or is empty") {
  const auto read = [](Bucket first, std::uint8_t digits, char filling) {
    const std::string heading = to_bytes(std::int64_t{first}, 0U, digits);
    return DayCounts().read(heading + std::string(std::size_t{32} * digits, filling), UINT32_MAX);
  };
  CHECK(read(128, 1, 0x21) == 96);
  CHECK_THROWS_AS(read(129, 1, 0x21), Malformed);
  CHECK_THROWS_AS(read(last_bucket + 1, 1, 0x21), Malformed);
  CHECK_THROWS_AS(read(128, 0, 0x21), Malformed);
  CHECK_THROWS_AS(read(128, 5, 0x21), Malformed);
  CHECK_THROWS_AS(read(128, 1, 0), Malformed);
}

TEST_CASE("a histogram agrees with a map as its pages come and go") {
  for (const std::uint64_t seed : seeds(20)) {
    CAPTURE(seed);
    Random random(seed);
    PagePool pool;
    Histogram histogram(pool);
    BucketCounts expected;
    for (int day = 0; day < 20; ++day) {
      BucketCounts fresh;
      for (const std::int64_t low = random.between(1, 3'000); random.chance(0.98);) {
        const auto bucket = static_cast<Bucket>(low + random.between(0, 200));
        REQUIRE(histogram.add_fresh(bucket));
        ++fresh[bucket];
        ++expected[bucket];
      }
      REQUIRE(read_upwards(histogram) == expected);

      BucketCounts settled;
      histogram.settle([&](Bucket first, const CountPage& counts) {
        for_each_count(first, counts, [&](Bucket bucket, std::uint64_t count) { settled[bucket] += count; });
      });
      REQUIRE(settled == fresh);
      std::erase_if(expected, [&](const auto& entry) {
        const bool expires = random.chance(0.8);
        if (expires) histogram.add_settled(entry.first, -static_cast<std::int64_t>(entry.second));
        return expires;
      });
      histogram.release_empty_pages();
      REQUIRE(read_downwards(histogram) == expected);
    }
  }
}

TEST_CASE("tidying keeps a day's counts exact and its list short") {
  Random random(1);
  DayCounts day;
  for (int use = 0; use < 2; ++use, day.clear()) {
    BucketCounts expected;
    for (int added = 0; added < 200'000; ++added) {
      const auto bucket = random.pick({0U, bucket_of(Limits::max()), Bucket(random.between(5'000, 6'000))});
      const auto count = random.pick({1UL, 127UL, 128UL, 1UL << 40});
      day.add(bucket, count);
      day.tidy();
      expected[bucket] += count;
    }
    BucketCounts found;
    std::size_t entries = 0;
    day.for_each([&](Bucket bucket, std::uint64_t count) {
      found[bucket] += count;
      ++entries;
    });
    CHECK(found == expected);
    CHECK(entries < 40'000);
  }
}

// Valid trades, but for one cell.
struct Columns {
  static constexpr std::int64_t latest_ns = 20'000 * day_ns;

  explicit Columns(Random& random) {
    for (std::int64_t rows = random.between(min_vector_rows, 40); rows > 0; --rows) {
      time_ns.push_back(random.between(february_1970_ns, latest_ns));
      price.push_back(100 * random.normal());
      amount.push_back(std::exp(9 * random.normal()));
    }
    const auto odd_value = [&] {
      return random.pick({0.0, -0.0, -1.0, pack(std::nullopt), -pack(std::nullopt), Limits::quiet_NaN(),
                          Limits::infinity(), -Limits::infinity(), Limits::max(), Limits::min(),
                          Limits::denorm_min(), -Limits::denorm_min()});
    };
    const std::int64_t row = random.between(0, std::ssize(time_ns) - 1);
    if (random.chance(0.5)) price[row] = odd_value();
    if (random.chance(0.5)) amount[row] = odd_value();
    if (random.chance(0.3)) {
      time_ns[row] = random.pick(
          {latest_ns, latest_ns + 1, february_1970_ns, february_1970_ns - 1, 0L, INT64_MIN, INT64_MAX});
    }
  }

  bool validity_agrees() const {
    bool valid = true;
    for (std::size_t row = 0; row < time_ns.size(); ++row) {
      valid =
          valid && check_trade(time_ns[row], price[row], amount[row], {latest_ns, true}) == Outcome::applied;
    }
    return are_plainly_valid(time_ns.data(), price.data(), amount.data(), time_ns.size(), latest_ns) == valid;
  }

  bool nan_search_agrees() const {
    return are_numbers(price.data(), price.size()) ==
           std::ranges::none_of(price, [](double value) { return std::isnan(value); });
  }

  bool buckets_agree(const double* prices) const {
    std::vector<Bucket> in_vectors(amount.size());
    std::vector<Bucket> one_by_one(amount.size());
    find_buckets_in_vectors(prices, amount.data(), amount.size(), in_vectors.data());
    find_buckets_one_by_one(prices, amount.data(), amount.size(), one_by_one.data());
    return in_vectors == one_by_one;
  }

  std::vector<std::int64_t> time_ns;
  std::vector<double> price;
  std::vector<double> amount;
};

TEST_CASE("the vector kernels follow the scalar rules on every instruction set") {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    std::vector<std::uint64_t> failing_seeds;
    for (const std::uint64_t seed : seeds(5'000)) {
      Random random(seed);
      const Columns columns(random);
      if (!columns.validity_agrees() || !columns.nan_search_agrees() || !columns.buckets_agree(nullptr) ||
          !columns.buckets_agree(columns.price.data())) {
        failing_seeds.push_back(seed);
      }
    }
    CAPTURE(hwy::TargetName(target), failing_seeds);
    CHECK(failing_seeds.empty());
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace tapeline::views
