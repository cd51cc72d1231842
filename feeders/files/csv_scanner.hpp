// Finds where cells and rows end, 64 bytes at a time.
//
// Quoting follows RFC 4180. A quote opens only at the start of a cell, or straight after a closing quote
// (which is how "" works); anywhere else it is text. CR and LF each end a row, so CRLF leaves an empty one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace tapeline::feeders {

// Text given to the scanner starts at the start of a row, and has this many readable bytes after it.
inline constexpr std::size_t text_padding_bytes = 64;

// As a separator: lines with neither cells nor quoting.
inline constexpr char no_separator = '\n';

constexpr bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

// Spaces and quotes sort below '#', and so do the bytes of a no-break space when they are signed.
inline constexpr char first_ordinary = '#';
constexpr bool is_ordinary(char byte) { return static_cast<signed char>(byte) >= first_ordinary; }

struct WholeRows {
  std::size_t size_bytes = 0;  // up to and including the last row's end
  std::size_t lines = 0;       // in those bytes; CRLF counts once
};

WholeRows find_whole_rows(std::string_view text, char separator);

// Owns the memory for its results, which last until the next scan.
class CsvScanner {
 public:
  struct Ends {
    std::span<const std::uint32_t> cells;  // the offset of the separator or line end after each cell
    std::span<const std::uint32_t> rows;   // for each row, how many cells there are up to its end
    bool all_bare = false;                 // every cell starts and ends with an ordinary byte, or is empty
  };

  Ends scan(std::string_view text, char separator);

 private:
  std::vector<std::uint32_t> cell_ends_;
  std::vector<std::uint32_t> row_ends_;
};

}  // namespace tapeline::feeders
