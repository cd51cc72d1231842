#pragma once

#include <string>
#include <string_view>

#include "tests/support/catch.hpp"
#include "tests/tools/cli/process.hpp"
#include "tests/tools/cli/rows.hpp"

namespace tapeline::testing {

inline void check_rows(const Rows& actual, const Rows& expected) {
  CHECK_THAT(difference(actual, expected), Catch::Matchers::Equals(""));
}

// Checks what `tapeline run` makes of a file. `expected` is a JSON array with every row's fields that matter.
// Returns what came on standard error.
inline std::string expect_run(const std::string& options, std::string_view input, std::string_view expected,
                              int status = 0) {
  const ScratchDirectory directory;
  if (input.starts_with('\n')) input.remove_prefix(1);
  const Finished finished =
      run(tapeline("run --format jsonl " + options, {directory.write("input.csv", input)}));
  CAPTURE(options, input, finished.output, finished.errors);
  CHECK(finished.status == status);
  check_rows(rows_of_json_lines(finished.output), rows_of_json_array(expected));
  return finished.errors;
}

}  // namespace tapeline::testing
