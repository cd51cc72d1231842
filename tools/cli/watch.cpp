#include <algorithm>

#include <tapeline/subscriber.hpp>

#include "tools/cli/notes.hpp"
#include "tools/cli/stop_signals.hpp"
#include "tools/output/console.hpp"
#include "tools/output/result_rows.hpp"
#include "tools/output/subscriber_notes.hpp"

namespace tapeline::cli {
namespace {

template <class Result>
class Watch {
 public:
  explicit Watch(const WatchArguments& arguments)
      : arguments_(&arguments),
        subscriber_(options_for(arguments)),
        rows_(arguments.format, output::live_row(Result{})) {}

  int follow() {
    catch_stop_signals();
    output::note(fmt::format("watching engine '{}'", arguments_->engine.name));
    for (std::uint64_t shown = 0; shown < arguments_->count && !stop_requested();) {
      const std::optional<Result> result = next();
      notes_.note_new_epoch(subscriber_);
      notes_.note_missed(subscriber_);
      if (!result || !is_wanted(result->asset)) continue;
      rows_.write(output::live_row(*result));
      ++shown;
    }
    rows_.finish();
    if (arguments_->kind != jobs::ResultKind::averages)
      output::note("to go on from here: --from " + subscriber_.cursor().to_string());
    return notes_.missed() == 0 ? exit_done : exit_failed;
  }

 private:
  static SubscriberOptions options_for(const WatchArguments& arguments) {
    if (arguments.forming && arguments.kind != jobs::ResultKind::candles)
      throw UsageError("--forming is for candles");
    SubscriberOptions options{
        .engine = arguments.engine.name,
        .from = arguments.from ? std::optional(Cursor::parse(*arguments.from)) : std::nullopt,
        .forming = arguments.forming,
        .idle = arguments.idle,
        .timeout = arguments.engine.timeout};
    // Averages always start with every current value.
    if (arguments.kind == jobs::ResultKind::averages && options.from == Cursor{}) options.from.reset();
    note_if_waiting_for(arguments.engine);
    return options;
  }

  std::optional<Result> next() {
    if (auto result = subscriber_.poll()) return result;
    rows_.flush();
    auto result = subscriber_.wait(std::chrono::milliseconds(100));
    notes_.note_state(subscriber_, result.has_value());
    return result;
  }

  bool is_wanted(std::string_view asset) const {
    return arguments_->assets.empty() ||
           std::ranges::find(arguments_->assets, asset) != arguments_->assets.end();
  }

  const WatchArguments* arguments_;
  Subscriber<Result> subscriber_;
  output::RowWriter rows_;
  output::SubscriberNotes notes_;
};

}  // namespace

int watch(const WatchArguments& arguments) {
  return jobs::with_result_of(arguments.kind,
                              [&]<class Result>(const Result&) { return Watch<Result>(arguments).follow(); });
}

}  // namespace tapeline::cli
