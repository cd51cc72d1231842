#include "engine/views/timeline.hpp"

#include <map>

#include "tests/model/market.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

using Item = std::pair<std::int64_t, int>;
using Line = views::Timeline<Item>;
using Items = std::vector<Item>;

auto before(std::int64_t time) {
  return [time](const Item& item) { return item.first < time; };
}

Items items_of(const Line::Copy& copy) {
  Items items;
  copy.for_each([&](const Item& item) { items.push_back(item); });
  return items;
}

Items items_from(const Line& line, std::int64_t time) {
  Items items;
  line.visit_from(before(time), [&](const Item& item) {
    items.push_back(item);
    return true;
  });
  return items;
}

void set(Line& line, const Item& item) {
  const Item* const found = line.find(before(item.first));
  if (found != nullptr && found->first == item.first) {
    line.own(before(item.first)) = item;
  } else {
    line.insert(before(item.first), {item.first, 0}).second = item.second;
  }
}

TEST_CASE("a timeline agrees with a map, and its copies stay as they were") {
  for (const std::uint64_t seed : seeds(10)) {
    CAPTURE(seed);
    Random random(seed);
    Line line;
    std::map<std::int64_t, int> expected;
    Line::Copy copy;
    Items copied;
    const double late_share = random.pick({0.1, 0.8});
    for (int step = 0; step < 20'000; ++step) {
      const std::int64_t time = step - (random.chance(late_share) ? random.between(0, 8'000) : 0);
      set(line, {time, step});
      expected[time] = step;
      if (!random.chance(0.002)) continue;

      REQUIRE(line.size() == expected.size());
      REQUIRE(line.front().first == expected.begin()->first);
      REQUIRE((items_from(line, time) == Items(expected.lower_bound(time), expected.end())));
      REQUIRE((items_of(copy) == copied));
      line.copy_to(copy);
      copied.assign(expected.begin(), expected.end());
      const std::int64_t horizon = step - random.between(-300, 12'000);
      line.drop(before(horizon));
      expected.erase(expected.begin(), expected.lower_bound(horizon));
    }
  }
}

}  // namespace
}  // namespace tapeline::testing
