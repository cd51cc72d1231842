// Names a file, and each place in it, by its records alone. Engines keep these numbers on disk, so a change
// to how they are worked out makes every file count as new.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>

namespace tapeline::feeders {

struct ParsedChunk;

// Fills `digests` with a hash of each record.
void digest_records(ParsedChunk& parsed);

// Files with the same first record take the keys of one chain in turn. None is 0.
std::uint64_t source_key(std::uint64_t first_digest, std::uint64_t link);

// A file's records so far. The position of the last one counts them, and vouches for them all:
//
//   | count:36 | 0 | hash of the records:27                                       |
//   | count:36 | 1 | hash of those before the last, and its time:19 | of them all:8 |
//
// The second form is for a trade whose line has no end, and so may have been cut short by a writer that is
// still at work. It is the greater, so a shard that holds the cut trade drops the whole one.
class Prefix {
 public:
  enum class Match { none, all_but_last, all };

  static std::uint64_t count_at(std::uint64_t position) { return position >> check_bits; }

  void add(std::uint64_t digest) {
    hash_before_ = std::exchange(hash_, extend(hash_, digest));
    ++count_;
  }

  std::uint64_t count() const { return count_; }
  std::uint64_t position() const { return count_ << check_bits | top(hash_, check_bits - 1); }
  std::uint64_t unfinished_position(std::int64_t last_time_ns) const {
    const std::uint64_t sure = extend(hash_before_, static_cast<std::uint64_t>(last_time_ns));
    return count_ << check_bits | 1U << (check_bits - 1) |
           top(sure, check_bits - 1 - last_bits) << last_bits | top(hash_, last_bits);
  }

  Match match(std::uint64_t other, std::int64_t last_time_ns) const {
    const std::uint64_t unfinished = unfinished_position(last_time_ns);
    if (other == position() || other == unfinished) return Match::all;
    return other >> last_bits == unfinished >> last_bits ? Match::all_but_last : Match::none;
  }

  friend bool operator==(const Prefix&, const Prefix&) = default;

 private:
  static constexpr unsigned check_bits = 28;
  static constexpr unsigned last_bits = 8;

  static std::uint64_t extend(std::uint64_t hash, std::uint64_t word) {
    return (std::rotl(hash, 31) ^ word) * 0x9E37'79B9'7F4A'7C15;
  }
  static std::uint64_t top(std::uint64_t hash, unsigned bits) { return hash >> (64 - bits); }

  std::uint64_t count_ = 0;
  std::uint64_t hash_ = 0;
  std::uint64_t hash_before_ = 0;
};

}  // namespace tapeline::feeders
