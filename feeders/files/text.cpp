#include "feeders/files/text.hpp"

#include <algorithm>
#include <bit>

namespace tapeline::feeders {

static_assert(std::endian::native == std::endian::little);

std::string excerpt(std::string_view text) {
  constexpr std::size_t most_bytes = 100;
  std::size_t size = std::min(text.size(), most_bytes);
  const auto splits_character = [&] { return size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80; };
  while (splits_character()) --size;
  std::string shown(text.substr(0, size));
  for (char& byte : shown) {
    if (static_cast<unsigned char>(byte) < ' ' || byte == '\x7F') byte = ' ';
  }
  return "'" + shown + (text.size() > most_bytes ? "...'" : "'");
}

}  // namespace tapeline::feeders
