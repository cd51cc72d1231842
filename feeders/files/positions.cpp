#include "feeders/files/positions.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "feeders/files/parsed_chunk.hpp"

namespace tapeline::feeders {
namespace {

std::uint64_t hash_of(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

template <class... Word>
std::uint64_t hash_words(Word... word) {
  const std::array words{std::bit_cast<std::uint64_t>(word)...};
  return XXH3_64bits(words.data(), sizeof words);
}

std::uint64_t digest_of(const Trade& trade, std::uint64_t asset) {
  constexpr double absent = std::numeric_limits<double>::infinity();  // which no record holds
  return hash_words(asset, trade.time_ns, trade.price.value_or(absent), trade.amount.value_or(absent),
                    hash_of(trade.user_id), trade.trade_id.value_or(UINT64_MAX));
}

std::uint64_t digest_of(const Bar& bar, std::uint64_t asset) {
  return hash_words(asset, bar.time_ns, bar.length_ns, bar.open, bar.high, bar.low, bar.close, bar.volume);
}

}  // namespace

[[gnu::flatten]] void digest_records(ParsedChunk& parsed) {
  std::vector<std::uint64_t> assets(parsed.assets.names().size());
  std::ranges::transform(parsed.assets.names(), assets.begin(), hash_of);
  const auto digest = [&](const auto& record) { return digest_of(record, assets[record.asset.index]); };
  parsed.digests.resize(parsed.size());
  std::ranges::transform(parsed.trades, parsed.digests.begin(), digest);
  std::ranges::transform(parsed.bars, parsed.digests.begin(), digest);
}

std::uint64_t source_key(std::uint64_t first_digest, std::uint64_t link) {
  return std::max<std::uint64_t>(hash_words(first_digest, link), 1);
}

}  // namespace tapeline::feeders
