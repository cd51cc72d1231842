#include <benchmark/benchmark.h>

#include "tools/allocator/heap.hpp"

int main(int argc, char** argv) {
  tapeline::reserve_heap();  // as the engine does
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
