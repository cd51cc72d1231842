// The `bench` commands. Each returns its exit status.
#pragma once

#include "perf/harness/latency.hpp"
#include "tools/output/row_writer.hpp"

namespace tapeline::perf {

struct BenchArguments {
  RigOptions rig;
  LatencyOptions latency;
  double throughput_seconds = 10;
  output::Format format = output::default_format();
};

int bench_latency(const BenchArguments& arguments);
int bench_throughput(const BenchArguments& arguments);

}  // namespace tapeline::perf
