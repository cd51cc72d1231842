#include "feeders/files/text.hpp"

#include <bit>

namespace tapeline::feeders {

static_assert(std::endian::native == std::endian::little);

std::string excerpt(std::string_view text) {
  constexpr std::size_t most_bytes = 100;
  std::string shown(text.substr(0, most_bytes));
  for (char& byte : shown) {
    if (static_cast<unsigned char>(byte) < ' ' || byte == '\x7F') byte = ' ';
  }
  return "'" + shown + (text.size() > most_bytes ? "...'" : "'");
}

}  // namespace tapeline::feeders
