#include "feeders/generator.hpp"
#include "ipc/clock.hpp"
#include "ipc/engine_link.hpp"
#include "tools/cli/attended_source.hpp"
#include "tools/cli/notes.hpp"
#include "tools/output/console.hpp"

namespace tapeline::cli {
namespace {

// Waits for the engine to deal with all that was published, and says how that went.
int report(Producer& producer) {
  const Counts counts = producer.flush();
  output::note(fmt::format("published {}: {} applied, {} duplicate, {} rejected",
                           output::counted(producer.published(), "record"),
                           output::with_commas(counts.applied()), output::with_commas(counts.duplicate()),
                           output::with_commas(counts.rejected())));
  for_each_rejection(counts, [](Outcome cause, std::uint64_t count) {
    output::note(fmt::format("  {} because {}", output::with_commas(count), describe(cause)));
  });
  if (producer.new_epochs() != 0) {
    output::note(
        "the engine was restarted meanwhile, and no longer has the records that it had applied by then");
  }
  return counts.rejected() == 0 && producer.new_epochs() == 0 ? exit_done : exit_failed;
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
  AttendedSource source(generator, {});
  feeders::publish_all(source, producer, pace);
  return report(producer);
}

int feed_files(const FeedArguments& arguments, Producer& producer) {
  const auto engine = ipc::EngineLink::open(arguments.engine.name);
  if (!engine) ipc::throw_no_engine(arguments.engine.name);
  const ipc::ViewSummary views = engine->header().views;
  feeders::FileOptions options = arguments.files.options_for(views, engine->header().max_future_ns);
  options.published = true;
  feeders::FileSource files(options);
  AttendedSource source(files, {.after_first_read = [&](feeders::Batch first) {
                          note_idle_views(views, files.contents(), first);
                        }});
  try {
    feeders::publish_all(source, producer, arguments.pace);
  } catch (const Error&) {
    if (producer.published() != 0) {
      output::note(
          fmt::format("published {} before this error:", output::counted(producer.published(), "record")));
    }
    throw;
  }
  const int engine_status = report(producer);
  return std::max(engine_status, note_unused_rows(files));
}

}  // namespace

int feed(const FeedArguments& arguments) {
  if (arguments.synthetic == !arguments.files.options.paths.empty()) {
    throw UsageError("give files, '-' for standard input, or --synthetic");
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
