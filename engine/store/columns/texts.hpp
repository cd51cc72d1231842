// The texts of a frame, end to end. Their sizes are a column of integers.
#pragma once

#include <span>
#include <string_view>

#include "ipc/archive.hpp"

namespace tapeline::store {

void put_texts(std::string_view texts, ArchiveWriter& out);
void take_texts(ArchiveReader& in, std::span<char> texts);

}  // namespace tapeline::store
