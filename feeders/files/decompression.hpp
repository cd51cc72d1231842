#pragma once

#include <memory>
#include <string_view>

#include "feeders/files/byte_stream.hpp"
#include "feeders/files/input_file.hpp"

namespace tapeline::feeders {

// The content of a gzip, zip, zstd, xz or bzip2 file, known by its first bytes. Null for any other file.
std::unique_ptr<ByteStream> open_compressed(InputFile& file);

// Names the format that these bytes begin, if it is a well-known one that is not read. Else empty.
std::string_view explain_unsupported_format(std::string_view first_bytes);

}  // namespace tapeline::feeders
