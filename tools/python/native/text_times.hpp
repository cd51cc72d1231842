// A column of times in text, read as a file's are.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>

#include "feeders/files/file_options.hpp"
#include "tools/python/native/text_column.hpp"

namespace tapeline::python {

// By row, why the first few could not be read.
using TimeFaults = std::map<std::size_t, std::string>;

// `dates` may be null. A row that cannot be read gets missing_time. Throws Error if the times are ambiguous,
// or if none can be read.
TimeFaults read_times(TextColumn& times, TextColumn* dates, feeders::FileOptions options,
                      std::span<std::int64_t> times_ns, const std::function<void()>& take_turn);

inline constexpr std::int64_t missing_time = INT64_MIN;  // as NumPy's NaT is

}  // namespace tapeline::python
