#include "ipc/status.hpp"

#include "tools/cli/commands.hpp"
#include "tools/output/console.hpp"
#include "tools/output/escaping.hpp"
#include "tools/output/result_rows.hpp"

namespace tapeline::cli {
namespace {

using output::RowWriter;

struct Rejections {
  const Counts& counts;
};

void describe(const Rejections& rejections, RowWriter& row) {
  const auto field = [&](Outcome cause, std::uint64_t count) { row.field(name_of(cause), count); };
  for_each_rejection(rejections.counts, field, /*every_kind=*/true);
}

void describe_counts(const Counts& counts, bool with_reasons, RowWriter& row) {
  row.field("applied", counts.applied());
  row.field("duplicate", counts.duplicate());
  row.field("rejected", counts.rejected());
  if (with_reasons) row.group("rejected_by", Rejections{counts});
}

struct FeedRow {
  ipc::FeedStatus feed;
  bool with_reasons = true;
};

void describe(const FeedRow& status, RowWriter& row) {
  row.field("feed", output::unless_empty(status.feed.name));
  row.field("producers", status.feed.producers);
  row.field("rings_set_aside", status.feed.rings_set_aside);
  describe_counts(status.feed.counts, status.with_reasons, row);
}

struct ShardRow {
  std::size_t index = 0;
  ipc::ShardStatus shard;
};

void describe(const ShardRow& status, RowWriter& row) {
  row.field("shard", status.index);
  row.field("core", status.shard.core);
  row.field("assets", status.shard.assets);
  row.field("alerts", status.shard.alerts);
  row.field("candles", status.shard.candles);
  row.field("stored_bytes", status.shard.stored_bytes);
  row.field("unsynced_rows", status.shard.unsynced_rows);
}

struct Report {
  std::string name;
  ipc::EngineStatus engine;
  std::vector<ShardRow> shards;
  std::vector<FeedRow> feeds;

  std::string_view storage_trouble() const {
    const auto troubled =
        std::ranges::find_if(engine.shards, [](const auto& shard) { return !shard.storage_trouble.empty(); });
    return troubled != engine.shards.end() ? troubled->storage_trouble.view() : "";
  }
};

void describe(const Report& report, RowWriter& row) {
  row.field("name", report.name);
  row.field("state", name_of(report.engine.state));
  if (report.engine.state != EngineState::running) return;
  row.field("epoch", report.engine.epoch);
  row.field("ephemeral", !report.engine.has_storage);
  row.field("storage_trouble", output::unless_empty(report.storage_trouble()));
  describe_counts(report.engine.counts(), true, row);
  row.list<ShardRow>("shards", report.shards);
  row.list<FeedRow>("feeds", report.feeds);
}

template <class Row>
void write_rows(output::Format format, const std::vector<Row>& rows, const Row& sample) {
  RowWriter writer(format, sample);
  for (const Row& row : rows) writer.write(row);
  writer.finish();
}

void write_tables(const Report& report) {
  output::write_results(fmt::format("engine '{}' is {}\n", report.name, name_of(report.engine.state)));
  if (report.engine.state != EngineState::running) return;
  if (!report.storage_trouble().empty()) {
    output::write_results(
        fmt::format("it cannot store, so the feeds are held back once its log is full: {}\n",
                    output::for_terminal(report.storage_trouble())));
  }
  output::write_results("\n");
  write_rows(output::Format::table, report.shards, {});
  output::write_results("\n");
  write_rows(output::Format::table, report.feeds, {.with_reasons = false});
  for_each_rejection(report.engine.counts(), [](Outcome cause, std::uint64_t count) {
    output::write_results(
        fmt::format("{} rejected because {}\n", output::with_commas(count), describe(cause)));
  });
}

}  // namespace

int status(const StatusArguments& arguments) {
  Report report{arguments.name, ipc::fetch_status(arguments.name)};
  const bool table = arguments.format == output::Format::table;
  for (const ipc::ShardStatus& shard : report.engine.shards)
    report.shards.push_back({report.shards.size(), shard});
  for (const ipc::FeedStatus& feed : report.engine.feeds) report.feeds.push_back({feed, !table});
  if (table) {
    write_tables(report);
  } else {
    write_rows(arguments.format, {report}, report);
  }
  return report.engine.state == EngineState::running && report.storage_trouble().empty() ? exit_done
                                                                                         : exit_failed;
}

}  // namespace tapeline::cli
