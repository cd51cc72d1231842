#include "engine/store/columns/bit_packing.hpp"

#include <algorithm>
#include <cstring>

namespace tapeline::store {
namespace {

constexpr std::size_t max_stream_bytes = group_size * 65 / 8;
// It lets both ends move whole words.
constexpr std::size_t padding_bytes = 16;
using BitBuffer = std::array<char, max_stream_bytes + padding_bytes>;

// What fits in a word beside the bits of an unfinished byte.
constexpr unsigned bits_at_once = 56;

constexpr std::size_t bytes_for(std::size_t bits) { return (bits + 7) / 8; }

// Widths are too random to branch on, and compilers turn arithmetic on them into branches: hence tables.
template <class Make>
constexpr auto table_of(Make make) {
  std::array<decltype(make(0U)), 129> table{};
  for (unsigned index = 0; index < table.size(); ++index) table[index] = make(index);
  return table;
}
constexpr auto low_bits =
    table_of([](unsigned width) { return width < 64 ? (Word{1} << width) - 1 : ~Word{0}; });
constexpr auto top_bit = table_of([](unsigned width) { return low_bits[width] ^ low_bits[width] >> 1; });
constexpr auto above_64 = table_of([](unsigned index) { return index > 64 ? index - 64 : 0; });

// The difference of two widths, or 0 if it would be negative.
unsigned excess_of(std::size_t width, std::size_t other) { return above_64[64 - other + width]; }

// A code that is wider than the least width has a leading one, which need not be stored.
unsigned stored_width(unsigned least_width, unsigned excess) { return least_width + excess_of(excess, 1); }

class BitWriter {
 public:
  explicit BitWriter(BitBuffer& buffer) : start_(buffer.data()) {}

  // The value must fit in the width.
  void put(Word value, unsigned width) {
    if (width > bits_at_once) [[unlikely]] {
      put_short(value & UINT32_MAX, 32);
      put_short(value >> 32, width - 32);
    } else {
      put_short(value, width);
    }
  }

  std::string_view bytes() const { return {start_, whole_bytes_ + bytes_for(pending_width_)}; }

 private:
  void put_short(Word value, unsigned width) {
    pending_ |= value << pending_width_;
    pending_width_ += width;
    std::memcpy(start_ + whole_bytes_, &pending_, sizeof pending_);
    whole_bytes_ += pending_width_ / 8;
    pending_ >>= pending_width_ & ~7U;
    pending_width_ %= 8;
  }

  char* start_;
  std::size_t whole_bytes_ = 0;
  Word pending_ = 0;
  unsigned pending_width_ = 0;
};

// Writes a number as that many zeros and a one.
class UnaryWriter {
 public:
  explicit UnaryWriter(BitBuffer& buffer) : start_(buffer.data()), next_(start_) {}

  void put(unsigned zeros) {
    for (width_ += zeros; width_ >= 64; width_ -= 64) {
      std::memcpy(next_, &word_, sizeof word_);
      next_ += sizeof word_;
      word_ = 0;
    }
    word_ |= Word{1} << width_++;
  }

  std::string_view finish() {
    std::memcpy(next_, &word_, sizeof word_);
    return {start_, next_ + bytes_for(width_)};
  }

 private:
  char* start_;
  char* next_;
  Word word_ = 0;
  unsigned width_ = 0;
};

class BitReader {
 public:
  // At most `most_bits` may be taken. Those that `bytes` lack are zeros.
  BitReader(std::string_view bytes, std::size_t most_bits, BitBuffer& buffer) : start_(bytes.data()) {
    const std::size_t reach = bytes_for(most_bits) + padding_bytes;
    require(reach <= buffer.size(), "a stream of bits is too long");
    if (bytes.size() >= reach) return;
    std::fill_n(std::copy(bytes.begin(), bytes.end(), buffer.begin()), reach - bytes.size(), 0);
    start_ = buffer.data();
  }

  Word take(unsigned width) {
    if (width > bits_at_once) [[unlikely]] {
      const Word low = take_short(32);
      return low | take_short(width - 32) << 32;
    }
    return take_short(width);
  }

  std::size_t bytes_taken() const { return bytes_for(position_); }

 private:
  Word take_short(unsigned width) {
    Word word = 0;
    std::memcpy(&word, start_ + position_ / 8, sizeof word);
    word >>= position_ % 8;
    position_ += width;
    return word & low_bits[width];
  }

  const char* start_;
  std::size_t position_ = 0;
};

// A word more than a group, so that the count need be checked only once for each word.
using UnaryEnds = std::array<std::uint16_t, group_size + 64>;

// Finds the position of each one.
void take_unary(ArchiveReader& in, std::size_t count, UnaryEnds& ends) {
  const std::size_t bit_count = 8 * in.take<std::uint16_t>();
  BitBuffer buffer;
  BitReader bits(in.rest(), bit_count, buffer);
  std::size_t found = 0;
  for (std::size_t start = 0; start < bit_count && found <= count; start += 64) {
    Word ones = bits.take(static_cast<unsigned>(std::min<std::size_t>(64, bit_count - start)));
    for (; ones != 0; ones &= ones - 1)
      ends[found++] = static_cast<std::uint16_t>(start + std::countr_zero(ones));
  }
  require(found == count, "a group has the wrong number of codes");
  in.take_raw(bits.bytes_taken());
}

}  // namespace

TAPELINE_FOR_EACH_PROCESSOR void put_fixed(std::span<const Word> codes, unsigned width, ArchiveWriter& out) {
  BitBuffer buffer;
  BitWriter bits(buffer);
  std::size_t index = 0;
  if (4 * width <= bits_at_once) {
    const Word up = Word{1} << width;
    for (; index + 4 <= codes.size(); index += 4)
      bits.put(codes[index] + up * (codes[index + 1] + up * (codes[index + 2] + up * codes[index + 3])),
               4 * width);
  }
  for (; index < codes.size(); ++index) bits.put(codes[index], width);
  out.bytes += bits.bytes();
}

void take_fixed(ArchiveReader& in, unsigned width, std::span<Word> codes) {
  BitBuffer buffer;
  BitReader bits(in.rest(), codes.size() * width, buffer);
  for (Word& code : codes) code = bits.take(width);
  in.take_raw(bits.bytes_taken());
}

TAPELINE_FOR_EACH_PROCESSOR void put_gamma(std::span<const Word> codes, unsigned least_width,
                                           ArchiveWriter& out) {
  BitBuffer unary_buffer;
  UnaryWriter excesses(unary_buffer);
  BitBuffer buffer;
  BitWriter mantissas(buffer);
  for (const Word code : codes) {
    const unsigned excess = excess_of(width_of(code), least_width);
    excesses.put(excess);
    const unsigned width = stored_width(least_width, excess);
    mantissas.put(code & low_bits[width], width);
  }
  out.put(excesses.finish());
  out.bytes += mantissas.bytes();
}

void take_gamma(ArchiveReader& in, unsigned least_width, std::span<Word> codes) {
  UnaryEnds ends;
  take_unary(in, codes.size(), ends);
  const std::size_t all_excess = ends[codes.size() - 1] + 1 - codes.size();
  BitBuffer buffer;
  BitReader mantissas(in.rest(), std::min(codes.size() * least_width + all_excess, 64 * group_size), buffer);
  const Word above_least = ~low_bits[least_width];
  unsigned start = 0;
  for (std::size_t index = 0; index < codes.size(); ++index) {
    const unsigned excess = ends[index] - start;
    start = ends[index] + 1;
    require(excess <= 64 - least_width, "a code is too wide");
    codes[index] =
        mantissas.take(stored_width(least_width, excess)) | (top_bit[least_width + excess] & above_least);
  }
  in.take_raw(mantissas.bytes_taken());
}

}  // namespace tapeline::store
