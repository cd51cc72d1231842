#include "tools/cli/notes.hpp"

#include "ipc/engine_link.hpp"
#include "tools/output/console.hpp"

namespace tapeline::cli {

void note_if_waiting_for(const EngineArguments& engine) {
  if (ipc::EngineLink::open(engine.name)) return;
  output::note(fmt::format("waiting for engine '{}'; `tapeline serve` starts one", engine.name));
}

void note_if_no_input(ResultKind kind, feeders::FileContents contents) {
  if (kind == ResultKind::alerts && contents.bars && !contents.trades) {
    output::note(
        "the outlier view gets no input: bars feed only candles and averages; alerts need a file of trades");
  } else if (kind == ResultKind::alerts && contents.trades && !contents.amounts) {
    output::note(
        "the outlier view gets no input: there is no amount column; name it with --columns amount=NAME");
  } else if (kind != ResultKind::alerts && contents.trades && !contents.prices) {
    output::note(
        fmt::format("the {} view gets no input: there is no price column; name it with --columns price=NAME",
                    kind == ResultKind::candles ? "candle" : "average"));
  }
}

int note_unused_rows(const feeders::FileSource& files) {
  if (files.skipped_messages() != 0) {
    output::note(fmt::format("passed over {} with no trade or bar",
                             output::counted(files.skipped_messages(), "message")));
  }
  if (files.rejected_rows() == 0) return exit_done;
  output::note(fmt::format("rejected {}", output::counted(files.rejected_rows(), "bad row")));
  return exit_failed;
}

}  // namespace tapeline::cli
