// Reads inputs to their end, for tests to look at.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "feeders/files/file_source.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch_directory.hpp"

namespace tapeline::testing {

using Lines = std::vector<std::string>;

// 2024-05-13T10:00:01.5
std::string utc(std::int64_t time_ns);

// A trade is "time asset price amount [user] [#id]", with - for what is absent.
// A bar is "time asset length open high low close volume".
Lines describe(const feeders::Batch& batch, const feeders::Source& source);

struct Reading {
  Lines records;
  Lines reports;  // without the directory
  std::uint64_t rejected_rows = 0;
  std::uint64_t skipped_messages = 0;
  feeders::FileContents contents;
  feeders::Progress progress;
};

Reading read_all(feeders::FileOptions options);

// As the file in.csv, whose name gives the asset unless the options do.
Reading read_text(std::string_view text, feeders::FileOptions options = {});

// Each is in the format of that name in libarchive: gzip, xz, zstd or zip. Only a zip takes several.
std::string compress(std::string_view format, const std::vector<std::pair<std::string, std::string>>& files);

// Rows "time,asset,price,amount" whose price counts them, with times in ms from 2023-11-14T22:13:20.
std::string numbered_rows(std::int64_t count, std::int64_t step_ms, std::string_view asset = "X");

}  // namespace tapeline::testing
