#pragma once

#include <memory>

#include "feeders/files/byte_stream.hpp"
#include "feeders/files/input_file.hpp"

namespace tapeline::feeders {

// The content of a gzip, zip, zstd or xz file, known by its first bytes. Null for any other file.
std::unique_ptr<ByteStream> open_compressed(InputFile& file);

}  // namespace tapeline::feeders
