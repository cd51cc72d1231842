#include "feeders/files/chunk_reader.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <tapeline/error.hpp>

#include "feeders/files/decompression.hpp"
#include "feeders/files/text.hpp"

namespace tapeline::feeders {
namespace {

constexpr std::size_t first_chunk_bytes = 4096;

std::string_view first_line(std::string_view text) {
  return {text.begin(), std::ranges::find_if(text, is_line_end)};
}

}  // namespace

ChunkReader::ChunkReader(const std::string& path, std::size_t chunk_bytes)
    : file_(path), decompressed_(open_compressed(file_)), chunk_bytes_(chunk_bytes) {
  const std::string_view line = peek_line().value_or("");
  if (const std::string_view cause = explain_unsupported_format(unread_); !cause.empty()) refuse(cause);
  if (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF") || contains(line, '\0')) {
    refuse("is not UTF-8 text; if it is UTF-16, save it as UTF-8 or use `iconv -f UTF-16 -t UTF-8`");
  }
  if (line.starts_with(byte_order_mark)) skip_bytes(byte_order_mark.size());
}

std::optional<std::string_view> ChunkReader::peek_line() {
  if (after_return_ && unread_.starts_with('\n')) skip_bytes(1);
  if (first_line(unread_).size() == unread_.size()) {
    Chunk refilled;
    if (fill(refilled).size_bytes == 0) return std::nullopt;
    head_ = std::move(refilled);
    unread_ = head_.text();
  }
  return first_line(unread_);
}

void ChunkReader::skip_line() {
  const auto line = peek_line();
  if (!line) return;
  skip_bytes(line->size() + 1);
  ++next_.first_line;
}

void ChunkReader::skip_bytes(std::size_t size) {
  after_return_ = unread_[size - 1] == '\r';
  unread_.remove_prefix(size);
  next_.offset += size;
}

bool ChunkReader::read(Chunk& chunk) {
  if (!put_back_.empty()) {
    chunk = std::move(put_back_.front());
    put_back_.pop_front();
    return true;
  }
  const WholeRows rows = fill(chunk);
  if (rows.size_bytes == 0) return false;

  head_.resize(0);
  head_.append(chunk.text().substr(rows.size_bytes));
  unread_ = head_.text();
  chunk.resize(rows.size_bytes);
  after_return_ = chunk.text().ends_with('\r');

  chunk.origin = next_;
  chunk.origin.stored_bytes = file_.bytes_read() - std::exchange(counted_stored_bytes_, file_.bytes_read());
  next_.first_line += rows.lines;
  next_.offset += rows.size_bytes;
  return true;
}

// Starts the chunk with the unread text, and reads until it holds a whole row. Finds none at the end.
WholeRows ChunkReader::fill(Chunk& chunk) {
  chunk.resize(0);
  chunk.append(std::exchange(unread_, {}));
  while (true) {
    if (after_return_ && !chunk.text().empty()) {
      after_return_ = false;
      if (chunk.text().starts_with('\n')) {
        chunk = Chunk(chunk.text().substr(1));
        ++next_.offset;
      }
    }
    const WholeRows rows = find_whole_rows(chunk.text(), separator_);
    if (rows.size_bytes != 0) return rows;
    if (chunk.text().size() > max_line_bytes) return cut_unclosed_quote(chunk.text());
    if (read_more(chunk) != 0) continue;

    if (chunk.text().empty()) return {};
    if (is_line_end(chunk.text().back())) return cut_unclosed_quote(chunk.text());
    chunk.append("\n");
    next_.lacked_line_end = true;
  }
}

// The text has no row's end in reach. If one stray quote is to blame, only its line is lost.
WholeRows ChunkReader::cut_unclosed_quote(std::string_view text) const {
  const std::size_t line_bytes = first_line(text).size();
  if (line_bytes == text.size()) refuse("the line is longer than the limit of 1 MiB");
  if (!contains(text.substr(line_bytes), '"')) return {line_bytes + 1, 1};
  if (text.size() > max_line_bytes) refuse("a quote is not closed within the limit of 1 MiB for a row");
  return find_whole_rows(text, no_separator);
}

std::size_t ChunkReader::read_more(Chunk& chunk) {
  // Chunks start small, which is all that a survey or a short file needs. None goes past the limit, so
  // any row that is found is within it.
  const std::size_t usual = std::min<std::size_t>(chunk_bytes_, first_chunk_bytes + 2 * next_.offset);
  const std::size_t held = chunk.text().size();
  const std::size_t goal = held < usual ? usual : 2 * held;
  ByteStream& stream = decompressed_ ? *decompressed_ : file_;
  const std::size_t size = stream.read(chunk.room(std::min(goal, max_line_bytes + 1) - held));
  chunk.resize(held + size);
  return size;
}

void ChunkReader::refuse(std::string_view cause) const {
  throw Error(fmt::format("{}:{}: {}", file_.name(), line_number(), cause));
}

}  // namespace tapeline::feeders
