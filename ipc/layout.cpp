#include "ipc/layout.hpp"

#include <algorithm>

#include <tapeline/error.hpp>

#include "ipc/segment.hpp"

namespace tapeline::ipc {

std::string engine_segment_name(std::string_view engine) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
  if (engine.empty() || engine.size() > max_name_bytes ||
      engine.find_first_not_of(allowed) != std::string_view::npos) {
    throw UsageError("an engine's name is 1 to 48 letters, digits, '-' or '_'");
  }
  return "tapeline." + std::string(engine);
}

bool is_plain_name(std::string_view name) {
  const auto is_control = [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; };
  return name.size() <= max_name_bytes && std::ranges::none_of(name, is_control);
}

void check_feed_name(std::string_view feed) {
  if (!is_plain_name(feed)) throw UsageError("a feed's name is at most 48 bytes, with no control characters");
}

std::string feed_segment_prefix(std::string_view engine) { return engine_segment_name(engine) + ".feed."; }

std::string socket_path(std::string_view engine) {
  return shared_path(engine_segment_name(engine) + ".socket");
}

// FNV-1a, spelled out because every build of every client must agree on it. Names often differ only in
// their last byte, so the bits are mixed once more. Stored data depends on it too.
std::uint64_t hash_of(std::string_view name) {
  std::uint64_t hash = 0xCBF2'9CE4'8422'2325;
  for (const unsigned char byte : name) hash = (hash ^ byte) * 0x100'0000'01B3;
  return (hash ^ hash >> 32) * 0x9E37'79B9'7F4A'7C15;
}

std::uint32_t shard_of(std::string_view asset, std::uint32_t shard_count) {
  return static_cast<std::uint32_t>((hash_of(asset) >> 32) * shard_count >> 32);
}

}  // namespace tapeline::ipc
