// What more than one command tells the user on standard error.
#pragma once

#include <string>

#include "feeders/files/file_source.hpp"
#include "tools/cli/commands.hpp"

namespace tapeline::cli {

void note_if_waiting_for(const EngineArguments& engine);

// Names each of the views to which the input gives nothing, with the remedy.
void note_idle_views(const ipc::ViewSummary& views, feeders::FileContents contents,
                     feeders::Batch first_batch);

// The closing counts of what was not used. Returns the exit status.
int note_unused_rows(const feeders::FileSource& files);

}  // namespace tapeline::cli
