#include <charconv>

#include <tapeline/subscriber.hpp>

namespace tapeline {

std::string Cursor::to_string() const {
  if (epoch == 0) return "start";
  std::string text = std::to_string(epoch);
  char separator = ':';
  for (const std::uint64_t last : seq) {
    text += separator + std::to_string(last);
    separator = ',';
  }
  return text;
}

Cursor Cursor::parse(std::string_view text) {
  Cursor cursor;
  if (text == "start") return cursor;
  const char* const end = text.data() + text.size();
  auto read = std::from_chars(text.data(), end, cursor.epoch);
  for (char separator = ':'; read.ec == std::errc{} && read.ptr != end && *read.ptr == separator;
       separator = ',') {
    read = std::from_chars(read.ptr + 1, end, cursor.seq.emplace_back());
  }
  if (read.ec != std::errc{} || read.ptr != end || cursor.epoch == 0 || cursor.seq.empty()) {
    throw UsageError("'" + std::string(text) +
                     "' is not a cursor: write 'start', or EPOCH:SEQ with one SEQ per shard");
  }
  return cursor;
}

}  // namespace tapeline
