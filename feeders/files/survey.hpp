// Learns an input's Layout. Each step throws Error where the input is ambiguous, and names the flag
// that settles it. On a pipe, none waits for more rows than it needs.
#pragma once

#include <memory>

#include "feeders/files/chunk_reader.hpp"
#include "feeders/files/layout.hpp"
#include "feeders/files/pipeline.hpp"
#include "feeders/files/reporter.hpp"

namespace tapeline::feeders {

// The format, separator and columns. Leaves the reader at the first row; false if the input is empty.
bool survey_header(ChunkReader& reader, Layout& layout);

// The decimal mark, the order of day and month, and what JSON messages hold. A pipe's rows are put back.
void survey_cells(ChunkReader& reader, Layout& layout, Reporter& reporter);

// Whether a file is newest first, its first time, and the lengths of its bars. Usually the first chunk
// tells, but a file that is newest first, or has bars of several assets, is read to its end.
void survey_order(std::unique_ptr<ChunkSource> chunks, ChunkPipeline& pipeline, Layout& layout);

}  // namespace tapeline::feeders
