#include <algorithm>
#include <filesystem>
#include <span>

#include "feeders/generator.hpp"
#include "ipc/clock.hpp"
#include "ipc/engine_link.hpp"
#include "tools/cli/notes.hpp"
#include "tools/jobs/attended_source.hpp"
#include "tools/output/console.hpp"

namespace tapeline::cli {
namespace {

// Waits for the engine to deal with all that was published, and says how that went.
int report(Producer& producer, std::uint64_t epochs_made_good = 0) {
  const Counts counts = producer.flush();
  note_outcomes(producer.published(), counts);
  const bool has_lost_records = producer.new_epochs() != epochs_made_good;
  if (has_lost_records)
    output::note("the engine was restarted meanwhile, and lost the records that were not on disk");
  return counts.rejected() == 0 && !has_lost_records ? exit_done : exit_failed;
}

using Kind = feeders::Resumption::Kind;

std::string records_and_bad_rows(std::uint64_t records, std::uint64_t bad_rows) {
  return output::counted(records, "record") +
         (bad_rows == 0 ? "" : " and " + output::counted(bad_rows, "bad row"));
}

std::string explain(const feeders::Resumption& file) {
  const std::string records = records_and_bad_rows(file.skipped_records, file.skipped_bad_rows);
  switch (file.kind) {
    case Kind::partial:
      return fmt::format("resuming; skipped {} already fed", records);
    case Kind::complete:
      return fmt::format(
          "already fed, so there is nothing to resume; skipped {} (--again feeds it once more)", records);
    case Kind::repeated:
      return fmt::format("skipped {} that {} holds too", records, file.held_by);
    case Kind::revised:
      break;
  }
  return "its bars differ from those fed before, so it is fed whole, not resumed, and replaces them";
}

void note_resumptions(std::span<const feeders::Resumption> files) {
  constexpr std::size_t most_listed = 10;
  const bool lists_all = files.size() <= most_listed;
  std::uint64_t records = 0;
  std::uint64_t bad_rows = 0;
  for (const feeders::Resumption& file : files) {
    if (lists_all || file.kind == Kind::repeated || file.kind == Kind::revised) {
      output::note(fmt::format("{}: {}", file.name, explain(file)));
    } else {
      records += file.skipped_records;
      bad_rows += file.skipped_bad_rows;
    }
    if (file.last_was_cut) {
      output::note(fmt::format("{}: record {} was fed before its line was finished, and stays as it was then",
                               file.name, output::with_commas(file.skipped_records)));
    }
  }
  if (records == 0) return;
  const auto count = [&](Kind kind) {
    return static_cast<std::uint64_t>(std::ranges::count(files, kind, &feeders::Resumption::kind));
  };
  output::note(fmt::format("resuming: {} already fed in whole and {} in part; skipped {}",
                           output::counted(count(Kind::complete), "file"),
                           output::with_commas(count(Kind::partial)),
                           records_and_bad_rows(records, bad_rows)));
}

int feed_synthetic(const FeedArguments& arguments, Producer& producer) {
  feeders::Pace pace = arguments.pace;
  pace.stamp_now = pace.rate != 0;
  feeders::GeneratorOptions options{
      .count = arguments.count.value_or(pace.stamp_now ? UINT64_MAX : 1'000'000),
      .spacing_ns = 0,
      .assets = arguments.assets,
      .seed = arguments.seed};
  if (!pace.stamp_now) {
    options.spacing_ns = feeders::standard_spacing_ns;
    options.start_ns = wall_clock_ns() - static_cast<std::int64_t>(options.count) * options.spacing_ns;
  }
  feeders::Generator generator(options);
  jobs::AttendedSource source(generator, at_terminal());
  feeders::publish_all(source, producer, pace);
  return report(producer);
}

int feed_files_once(const FeedArguments& arguments, Producer& producer) {
  const std::uint64_t earlier_epochs = producer.new_epochs();
  const auto engine = ipc::EngineLink::open(arguments.engine.name);
  if (!engine) ipc::throw_no_engine(arguments.engine.name);
  const ipc::ViewSummary views = engine->header().views;
  feeders::FileOptions options =
      arguments.files.options_for(views, engine->header().max_future_ns, at_terminal());
  options.published = true;
  options.resume_position = [&](std::uint64_t key) {
    producer.select_source(key);
    return producer.resume_position();
  };
  feeders::FileSource files(options);
  jobs::AttendedSource source(files, at_terminal(), [&](feeders::Batch first) {
    note_resumptions(files.resumptions());
    jobs::note_idle_views(views, files.contents(), first, at_terminal());
  });
  try {
    feeders::publish_all(source, producer, arguments.pace);
  } catch (const MustResume&) {
    throw;
  } catch (const Error&) {
    if (producer.published() != 0) {
      output::note(
          fmt::format("published {} before this error:", output::counted(producer.published(), "record")));
    }
    throw;
  }
  const int engine_status = report(producer, earlier_epochs);
  jobs::note_unused_rows(files, at_terminal());
  return files.rejected_rows() == 0 ? engine_status : exit_failed;
}

int feed_files(const FeedArguments& arguments, Producer& producer) {
  const feeders::FileOptions& files = arguments.files.options;
  const bool can_start_over = !files.again && std::ranges::all_of(files.paths, [](const std::string& path) {
    return std::filesystem::is_regular_file(path);
  });
  while (true) {
    try {
      return feed_files_once(arguments, producer);
    } catch (const MustResume&) {
      constexpr std::string_view loss =
          "the engine was restarted, and lost the records that were not on disk";
      if (!can_start_over) throw Error(fmt::format("{}; feed the files once more to resume them", loss));
      output::note(fmt::format("{}; going back to where it is", loss));
    }
  }
}

}  // namespace

int feed(const FeedArguments& arguments) {
  if (!arguments.kafka.client.topic.empty()) return feed_kafka(arguments);
  if (arguments.synthetic == !arguments.files.options.paths.empty()) {
    throw UsageError("give files, '-' for standard input, --kafka and --topic, or --synthetic");
  }
  // Wrong options and missing files should not have to wait for an engine.
  if (!arguments.synthetic) [[maybe_unused]]
    const feeders::FileSource checks_options(arguments.files.options);

  note_if_waiting_for(arguments.engine);
  Producer producer(
      {.engine = arguments.engine.name, .feed = arguments.feed, .timeout = arguments.engine.timeout});
  return arguments.synthetic ? feed_synthetic(arguments, producer) : feed_files(arguments, producer);
}

}  // namespace tapeline::cli
