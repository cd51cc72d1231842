#include "tools/cli/notes.hpp"

#include "ipc/engine_link.hpp"
#include "tools/output/console.hpp"

namespace tapeline::cli {

void note_if_waiting_for(const EngineArguments& engine) {
  if (ipc::EngineLink::open(engine.name)) return;
  output::note(fmt::format("waiting for engine '{}'; `tapeline serve` starts one", engine.name));
}

jobs::Attendant at_terminal() { return {.note = output::note, .sees_progress = true}; }

}  // namespace tapeline::cli
