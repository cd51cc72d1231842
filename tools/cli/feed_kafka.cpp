#include <optional>

#include "engine/runtime/feeds.hpp"
#include "feeders/kafka/topic_feed.hpp"
#include "ipc/engine_link.hpp"
#include "tools/cli/notes.hpp"
#include "tools/cli/stop_signals.hpp"
#include "tools/output/console.hpp"

namespace tapeline::cli {

#ifdef TAPELINE_HAS_KAFKA

int feed_kafka(const FeedArguments& arguments) {
  const std::string& name = arguments.engine.name;
  // Whatever the engine lacks is read again by the next feed, so there is no need to wait for one to start.
  const auto give_up_if_stopped = [&] {
    if (stop_requested() && !ipc::EngineLink::open(name))
      throw Error("stopped while no engine was running; the next feed goes on from what it has");
  };
  // A Producer minds its timeout only once a ring is full, which on a quiet topic may be never.
  std::optional<ipc::EngineWait> absence;
  const auto check_engine = [&] {
    if (!arguments.engine.timeout || ipc::EngineLink::open(name)) return absence.reset();
    if (!absence) absence.emplace(name, arguments.engine.timeout);
    absence->check();
  };
  const auto while_waiting = [&] {
    give_up_if_stopped();
    if (absence) check_engine();  // or each wait would start the timeout again
  };
  ipc::ViewSummary views;
  const auto reading = [&] {
    for (ipc::EngineWait wait(name, arguments.engine.timeout);; wait.pause()) {
      if (const auto engine = ipc::EngineLink::open(name)) {
        views = engine->header().views;
        return arguments.files.options_for(views, engine->header().max_future_ns, at_terminal());
      }
      give_up_if_stopped();
    }
  };

  catch_stop_signals();
  note_if_waiting_for(arguments.engine);
  const kafka::FeedSummary summary = kafka::feed_topic({
      .options = arguments.kafka,
      .producer = {name, arguments.feed, arguments.engine.timeout, while_waiting},
      .most_partitions = runtime::Feeds::max_producers,
      .flags = arguments.files.options,
      .reading = reading,
      .on_first_trades =
          [&](feeders::FileContents has) { jobs::note_idle_views(views, has, {}, at_terminal()); },
      .note = output::note,
      .should_stop = stop_requested,
      .check_engine = check_engine,
  });

  note_outcomes(summary.published, summary.counts);
  if (summary.passed_over != 0)
    output::note(
        fmt::format("passed over {} with no trade", output::counted(summary.passed_over, "message")));
  if (summary.bad_messages != 0)
    output::note(
        fmt::format("rejected {} of the input", output::counted(summary.bad_messages, "bad message")));
  if (!summary.failure.empty()) throw Error(summary.failure);
  return summary.counts.rejected() == 0 && summary.bad_messages == 0 ? exit_done : exit_failed;
}

#else

int feed_kafka(const FeedArguments& /*arguments*/) { kafka::throw_not_built(); }

#endif

}  // namespace tapeline::cli
