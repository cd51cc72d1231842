// What the `bench` commands print.
#pragma once

#include <optional>
#include <string>

#include "perf/harness/latency.hpp"
#include "perf/harness/throughput.hpp"
#include "tools/output/row_writer.hpp"

namespace tapeline::perf {

// The conditions of a measurement.
struct Setting {
  Setting(Rig& rig, Pace load_pace, std::uint32_t subscriber_count);

  // In a line, for a plot.
  std::string caption() const;

  RigOptions options;
  std::size_t shards;
  std::uint32_t subscribers;
  bool shares_cores;
  Pace pace;
};

// Who fell behind, as a clause.
std::string_view explain(Limit limit);

void write_latency(output::Format format, const Setting& setting, const Latency& latency);
void write_throughput(output::Format format, const Setting& setting, const Throughput& throughput);

// A row for each rate.
class SweepWriter {
 public:
  explicit SweepWriter(output::Format format) : format_(format) {}

  void write(const Setting& setting, const Latency& latency);
  void finish();

 private:
  output::Format format_;
  std::optional<output::RowWriter> writer_;
};

}  // namespace tapeline::perf
