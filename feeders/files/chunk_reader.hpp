// Cuts an input's text into chunks of whole rows, as soon as they arrive.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "feeders/files/chunk.hpp"
#include "feeders/files/input_file.hpp"

namespace tapeline::feeders {

inline constexpr std::size_t max_line_bytes = 1 << 20;

class ChunkReader final : public ChunkSource {
 public:
  // Skips a byte-order mark, and refuses text that is plainly not UTF-8.
  ChunkReader(const std::string& path, std::size_t chunk_bytes);

  // Before the rows, titles and the header are taken a line at a time. The line has no line end, and
  // lasts until the next call.
  std::optional<std::string_view> peek_line();
  void skip_line();
  std::uint64_t line_number() const { return next_.first_line; }

  void start_rows(char separator) { separator_ = separator; }
  bool read(Chunk& chunk) override;
  // These are read again before any other.
  void put_back(std::list<Chunk> chunks) { put_back_.splice(put_back_.begin(), chunks); }

  bool is_quick() const override { return !file_.is_pipe() && !decompressed_; }
  void interrupt() override { file_.interrupt(); }

  const InputFile& file() const { return file_; }

 private:
  WholeRows fill(Chunk& chunk);
  WholeRows cut_unclosed_quote(std::string_view text) const;
  std::size_t read_more(Chunk& chunk);
  void skip_bytes(std::size_t size);
  [[noreturn]] void refuse(std::string_view cause) const;

  InputFile file_;
  std::unique_ptr<ByteStream> decompressed_;
  std::size_t chunk_bytes_;
  char separator_ = no_separator;
  std::list<Chunk> put_back_;
  Chunk head_;               // where peek_line() looks
  std::string_view unread_;  // in `head_`: what was read from the file, but not yet handed out
  Chunk::Origin next_;
  std::uint64_t counted_stored_bytes_ = 0;
  bool after_return_ = false;  // the next byte may be the LF of a CRLF
};

}  // namespace tapeline::feeders
