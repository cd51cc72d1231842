#pragma once

#include <cstdint>
#include <string>

namespace tapeline::feeders {

// What becomes of a file that is not simply new.
struct Resumption {
  enum class Kind {
    partial,   // its first records were fed before
    complete,  // all were
    repeated,  // another file of this command holds them all
    revised,   // its bars differ from those fed before, so all are fed
  };

  Kind kind = Kind::partial;
  std::string name;
  std::uint64_t skipped_records = 0;
  std::uint64_t skipped_bad_rows = 0;  // of a complete file
  bool last_was_cut = false;           // the last record skipped was fed before its line was finished
  std::string held_by;                 // of a repeated file
};

}  // namespace tapeline::feeders
