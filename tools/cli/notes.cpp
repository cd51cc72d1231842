#include "tools/cli/notes.hpp"

#include <algorithm>

#include "ipc/engine_link.hpp"
#include "tools/output/console.hpp"

namespace tapeline::cli {

void note_if_waiting_for(const EngineArguments& engine) {
  if (ipc::EngineLink::open(engine.name)) return;
  output::note(fmt::format("waiting for engine '{}'; `tapeline serve` starts one", engine.name));
}

void note_idle_views(const ipc::ViewSummary& views, feeders::FileContents contents,
                     feeders::Batch first_batch) {
  const auto note = [](std::string_view view, std::string_view why) {
    output::note(fmt::format("the {} view gets no input: {}", view, why));
  };
  if (views.has_outliers && contents.bars && !contents.trades) {
    note("outlier", "bars feed only candles and averages; alerts need a file of trades");
  }
  if (views.has_outliers && contents.trades && !contents.amounts) {
    note("outlier", "there is no amount column; name it with --columns amount=NAME");
  }
  if (contents.trades && !contents.prices) {
    constexpr std::string_view why = "there is no price column; name it with --columns price=NAME";
    if (views.has_candles) note("candle", why);
    if (views.has_averages) note("average", why);
  }
  if (!views.has_candles || first_batch.bars.empty()) return;
  const std::int64_t length_ns = std::ranges::max(first_batch.bars, {}, &Bar::length_ns).length_ns;
  const std::string length = views::format_duration(length_ns);
  if (length_ns > views.longest_interval_ns) {
    note("candle",
         fmt::format("the bars are {0} long; it needs --interval {0} or longer, or another --bar-length",
                     length));
  } else if (length_ns > views.shortest_interval_ns) {
    output::note(fmt::format("the bars are {} long, so shorter candle intervals get no input", length));
  }
}

int note_unused_rows(const feeders::FileSource& files) {
  if (files.skipped_messages() != 0) {
    output::note(fmt::format("passed over {} with no trade or bar",
                             output::counted(files.skipped_messages(), "message")));
  }
  if (files.rejected_rows() == 0) return exit_done;
  output::note(fmt::format("rejected {} of the input", output::counted(files.rejected_rows(), "bad row")));
  return exit_failed;
}

}  // namespace tapeline::cli
