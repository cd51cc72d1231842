#include "tools/cli/notes.hpp"

#include "ipc/engine_link.hpp"
#include "tools/output/console.hpp"

namespace tapeline::cli {

void note_if_waiting_for(const EngineArguments& engine) {
  if (ipc::EngineLink::open(engine.name)) return;
  output::note(fmt::format("waiting for engine '{}'; `tapeline serve` starts one", engine.name));
}

void note_outcomes(std::uint64_t published, const Counts& counts) {
  output::note(fmt::format("published {}: {} applied, {} duplicate, {} rejected",
                           output::counted(published, "record"), output::with_commas(counts.applied()),
                           output::with_commas(counts.duplicate()), output::with_commas(counts.rejected())));
  for_each_rejection(counts, [](Outcome cause, std::uint64_t count) {
    output::note(fmt::format("  {} because {}", output::with_commas(count), describe(cause)));
  });
}

jobs::Attendant at_terminal() { return {.note = output::note, .sees_progress = true}; }

}  // namespace tapeline::cli
