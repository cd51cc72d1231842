// Files as the input of views.
#pragma once

#include "feeders/files/file_source.hpp"
#include "ipc/layout.hpp"
#include "tools/jobs/attendant.hpp"

namespace tapeline::jobs {

struct FileArguments {
  feeders::FileOptions options;
  bool names_zone = false;  // --input-tz was given

  // Adds what depends on the views that the records go to.
  feeders::FileOptions options_for(const ipc::ViewSummary& views, std::int64_t max_future_ns,
                                   const Attendant& attendant) const;
};

// Throws UsageError.
std::int64_t parse_bar_length_ns(std::string_view text);

// Names each of the views to which the input gives nothing, with the remedy.
void note_idle_views(const ipc::ViewSummary& views, feeders::FileContents contents,
                     feeders::Batch first_batch, const Attendant& attendant);

// The closing counts of what was not used.
void note_unused_rows(const feeders::FileSource& files, const Attendant& attendant);

}  // namespace tapeline::jobs
