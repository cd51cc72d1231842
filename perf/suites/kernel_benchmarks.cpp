// Each vector kernel beside the plain loop that it stands in for.
#include <algorithm>
#include <cmath>
#include <memory>

#include <benchmark/benchmark.h>

#include "engine/views/block.hpp"
#include "engine/views/kernels.hpp"
#include "feeders/generator.hpp"

namespace tapeline::perf {
namespace {

template <class Kernel>
void time_kernel(benchmark::State& state, Kernel kernel) {
  const auto block = std::make_unique<views::Block>();
  views::BlockWriter writer(*block);
  feeders::Generator generator({.count = 256, .start_ns = february_1970_ns});
  for (const Trade& trade : generator.next().trades) writer.add_trade(0, 0, pack(trade));
  for ([[maybe_unused]] auto iteration : state) {
    kernel(*block, writer.rows().size());
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * writer.rows().size());
}

void validate_in_vectors(benchmark::State& state) {
  time_kernel(state, [](const views::Block& block, std::size_t rows) {
    benchmark::DoNotOptimize(views::are_plainly_valid(block.time_ns.data(), block.price.data(),
                                                      block.amount.data(), rows, INT64_MAX));
  });
}

void validate_one_by_one(benchmark::State& state) {
  TimeLimits limits{.latest_ns = INT64_MAX};
  benchmark::DoNotOptimize(limits);
  time_kernel(state, [=](const views::Block& block, std::size_t rows) {
    std::size_t row = 0;
    while (row < rows &&
           check_trade(block.time_ns[row], block.price[row], block.amount[row], limits) == Outcome::applied)
      ++row;
    benchmark::DoNotOptimize(row);
  });
}

void find_nan_in_vectors(benchmark::State& state) {
  time_kernel(state, [](const views::Block& block, std::size_t rows) {
    benchmark::DoNotOptimize(views::are_numbers(block.price.data(), rows));
  });
}

void find_nan_one_by_one(benchmark::State& state) {
  time_kernel(state, [](const views::Block& block, std::size_t rows) {
    benchmark::DoNotOptimize(std::none_of(block.price.data(), block.price.data() + rows,
                                          [](double price) { return std::isnan(price); }));
  });
}

void buckets(benchmark::State& state,
             void (*find)(const double*, const double*, std::size_t, views::Bucket*)) {
  views::Block::Column<views::Bucket> found{};
  benchmark::DoNotOptimize(found.data());
  time_kernel(state, [&](const views::Block& block, std::size_t rows) {
    find(nullptr, block.amount.data(), rows, found.data());
  });
}

BENCHMARK(validate_in_vectors);
BENCHMARK(validate_one_by_one);
BENCHMARK(find_nan_in_vectors);
BENCHMARK(find_nan_one_by_one);
BENCHMARK_CAPTURE(buckets, in_vectors, views::find_buckets_in_vectors);
BENCHMARK_CAPTURE(buckets, one_by_one, views::find_buckets_one_by_one);

}  // namespace
}  // namespace tapeline::perf
