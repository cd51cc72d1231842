// The `bench` commands. Each returns its exit status.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "perf/harness/rig.hpp"
#include "tools/output/row_writer.hpp"

namespace tapeline::perf {

// What is absent has a default that depends on the measurement.
struct BenchArguments {
  RigOptions rig;
  std::optional<std::uint32_t> subscribers;  // with the probe, if there is one
  std::optional<double> seconds;
  std::optional<double> rate;
  std::uint32_t burst = 1;
  output::Format format = output::default_format();

  // For latency alone.
  std::optional<std::vector<double>> sweep;  // empty to rise until something falls behind
  bool after_silence = false;
  std::string svg_path;
  std::string hgrm_path;
};

int bench_latency(const BenchArguments& arguments);
int bench_throughput(const BenchArguments& arguments);

}  // namespace tapeline::perf
