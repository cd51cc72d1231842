#include "perf/harness/reports.hpp"

#include <array>

#include "tools/output/console.hpp"

namespace tapeline::perf {

using output::RowWriter;

void describe(const Percentiles& percentiles, RowWriter& row) {
  row.field("p50", percentiles.p50);
  row.field("p99", percentiles.p99);
  row.field("p999", percentiles.p999);
  row.field("max", percentiles.max);
  row.field("samples", percentiles.samples);
}

namespace {

std::optional<double> to_milliseconds(std::optional<double> seconds) {
  return seconds ? std::optional(std::round(*seconds * 1e3) / 1e3) : std::nullopt;
}

std::optional<std::string_view> name_of(std::optional<Limit> limit) {
  constexpr std::array names{"engine", "probe", "subscriber"};
  if (!limit) return std::nullopt;
  return names.at(static_cast<std::size_t>(*limit));
}

void describe_setting(const Setting& setting, RowWriter& row) {
  const LoadShape& load = setting.options.load;
  row.field("assets", load.assets);
  row.field("history", setting.options.history);
  row.field("ephemeral", setting.options.engine.ephemeral);
  row.field("shards", setting.shards);
  row.field("producers", setting.options.producers);
  row.field("subscribers", setting.subscribers);
  row.field("cores_shared", setting.shares_cores);
  row.field("user_id_bytes", load.user_id_bytes);
  row.field("trade_ids", load.trade_ids);
  row.field("late", load.late);
  row.field("rate", setting.pace.rate != 0 ? std::optional(setting.pace.rate) : std::nullopt);
  row.field("burst", setting.pace.burst);
}

struct Way {
  std::string_view name;
  Percentiles percentiles;
};

void describe(const Way& way, RowWriter& row) {
  row.field("ns", way.name);
  describe(way.percentiles, row);
}

struct LatencyRow {
  const Setting& setting;
  const Latency& latency;
};

void describe(const LatencyRow& report, RowWriter& row) {
  const Latency& latency = report.latency;
  describe_setting(report.setting, row);
  row.field("trades", latency.trades);
  row.field("missed_alerts", latency.missed_alerts);
  row.field("midnights", latency.midnights);
  row.field("limited_by", name_of(latency.limit));
  if (latency.floor.empty()) {
    row.field("floor", std::optional<double>());
  } else {
    row.group("floor", latency.floor.percentiles());
  }
  row.group("to_detection", latency.to_detection.percentiles());
  row.group("to_subscriber", latency.to_subscriber.percentiles());
  row.field("p50_over_floor", latency.p50_over_floor_ns);
}

// As much of it as a terminal has room for.
struct ShortLatencyRow : LatencyRow {};

void describe(const ShortLatencyRow& report, RowWriter& row) {
  const Latency& latency = report.latency;
  row.field("rate", static_cast<std::uint64_t>(report.setting.pace.rate));
  row.field("floor_p50", latency.floor.at(0.5));
  row.field("floor_p99", latency.floor.at(0.99));
  row.field("p50", latency.to_subscriber.at(0.5));
  row.field("p99", latency.to_subscriber.at(0.99));
  row.field("p999", latency.to_subscriber.at(0.999));
  row.field("midnights", latency.midnights);
  row.field("limited_by", name_of(latency.limit));
}

struct ThroughputRow {
  const Setting& setting;
  const Throughput& throughput;
};

void describe(const ThroughputRow& report, RowWriter& row) {
  const Throughput& throughput = report.throughput;
  row.dispensable({"late", "trade_ids", "user_id_bytes", "burst", "rate", "cores_shared", "subscribers",
                   "producers", "shards", "ephemeral", "history", "assets", "catch_up_seconds",
                   "missed_alerts", "restart_in_flood_seconds", "engine_loaded_bytes", "alerts",
                   "stored_bytes", "restart_seconds"});
  describe_setting(report.setting, row);
  row.field("trades", throughput.trades);
  row.field("alerts", throughput.alerts);
  row.field("missed_alerts", throughput.missed_alerts);
  row.field("seconds", to_milliseconds(throughput.seconds));
  row.field("catch_up_seconds", to_milliseconds(throughput.catch_up_seconds));
  row.field("engine_loaded_bytes", throughput.engine_loaded_bytes);
  row.field("engine_peak_bytes", throughput.engine_peak_bytes);
  row.field("stored_bytes", throughput.stored_bytes);
  row.field("restart_in_flood_seconds", to_milliseconds(throughput.restart_in_flood_seconds));
  row.field("restart_seconds", to_milliseconds(throughput.restart_seconds));
  row.field("trades_per_second",
            static_cast<std::uint64_t>(static_cast<double>(throughput.trades) / throughput.seconds));
}

template <class Row>
void write_only_row(output::Format format, const Row& row) {
  RowWriter writer(format, row);
  writer.write(row);
  writer.finish();
}

}  // namespace

Setting::Setting(Rig& rig, Pace load_pace, std::uint32_t subscriber_count)
    : options(rig.options()),
      shards(rig.engine().cores().size()),
      subscribers(subscriber_count),
      shares_cores(rig.shares_cores()),
      pace(load_pace) {}

std::string Setting::caption() const {
  std::string text = output::counted(options.load.assets, "asset");
  if (pace.burst != 1) text += ", bursts of " + output::with_commas(pace.burst);
  if (shards != 1) text += ", " + output::counted(shards, "shard");
  if (options.producers != 1) text += ", " + output::counted(options.producers, "producer");
  if (subscribers != 1) text += ", " + output::counted(subscribers, "subscriber");
  text += options.engine.ephemeral ? ", no storage" : ", with storage";
  return shares_cores ? text + ", shared cores" : text;
}

std::string_view explain(Limit limit) {
  constexpr std::array clauses{"the engine fell behind", "the probe could not send that fast",
                               "a subscriber fell behind"};
  return clauses.at(static_cast<std::size_t>(limit));
}

void write_latency(output::Format format, const Setting& setting, const Latency& latency) {
  if (format != output::Format::table) return write_only_row(format, LatencyRow{setting, latency});
  RowWriter table(format, Way{});
  if (!latency.floor.empty())
    table.write(Way{"floor (a bare cache-line round trip)", latency.floor.percentiles()});
  table.write(Way{"publish to detection", latency.to_detection.percentiles()});
  table.write(Way{"publish to subscriber", latency.to_subscriber.percentiles()});
  table.finish();
  if (latency.p50_over_floor_ns) {
    output::write_results(fmt::format("\nRound by round, the subscriber's p50 is the floor's {:+} ns.\n",
                                      *latency.p50_over_floor_ns));
  }
}

void write_throughput(output::Format format, const Setting& setting, const Throughput& throughput) {
  write_only_row(format, ThroughputRow{setting, throughput});
}

void SweepWriter::write(const Setting& setting, const Latency& latency) {
  const auto write_row = [&](const auto& row) {
    if (!writer_) writer_.emplace(format_, row);
    writer_->write(row);
  };
  // A table waits for all of its rows, to know how wide its columns are.
  if (format_ == output::Format::table) return write_row(ShortLatencyRow{{setting, latency}});
  write_row(LatencyRow{setting, latency});
  writer_->flush();
}

void SweepWriter::finish() {
  if (!writer_) return;
  writer_->finish();
  if (format_ == output::Format::table) output::write_results("\nPublish to subscriber, in ns.\n");
}

}  // namespace tapeline::perf
