// A writer and a reader of whole columns, with the same methods. One template that calls them on a frame's
// fields is both the encoder and the decoder of that frame, so the two cannot disagree.
//
// A column is `rows`, which are anything with a size and an index, and a `field` that std::invoke takes from
// a row to its value. For the reader that must be a reference to a zero.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <stdexcept>
#include <type_traits>

#include "engine/store/columns/decimals.hpp"
#include "engine/store/columns/integers.hpp"
#include "engine/store/columns/texts.hpp"

namespace tapeline::store {

inline constexpr Word any_word = UINT64_MAX;

template <class Visit>
void for_each_group(std::size_t rows, Visit visit) {
  for (std::size_t first = 0; first < rows; first += group_size)
    visit(first, std::min(group_size, rows - first));
}

std::size_t total_size(const auto& pieces) {
  std::size_t size = 0;
  for (const auto& piece : pieces) size += piece.size();
  return size;
}

template <class Value>
Word to_word(Value value) {
  if constexpr (std::is_same_v<Value, double>) {
    return std::bit_cast<Word>(value);
  } else {
    return static_cast<Word>(value);
  }
}

template <class Value>
Value from_word(Word word) {
  if constexpr (std::is_same_v<Value, double>) {
    return std::bit_cast<double>(word);
  } else {
    return static_cast<Value>(word);
  }
}

class ColumnWriter {
 public:
  static constexpr bool reads = false;
  template <class Value>
  using Coded = const Value;

  explicit ColumnWriter(ArchiveWriter& out, Packing packing = Packing::tight)
      : out_(&out), packing_(packing) {}

  // What the reader would refuse must not be written.
  static void check(bool holds, const char* otherwise) {
    if (!holds) throw std::invalid_argument(otherwise);
  }

  void count(std::size_t value, std::size_t most) {
    check(value <= most, "a frame has too many rows");
    out_->put(value);
  }

  void integers(const auto& rows, auto field, Word most = any_word) {
    words(rows, field, most, put_integers);
  }
  void deltas(const auto& rows, auto field, Word most = any_word) { words(rows, field, most, put_deltas); }

  // For a value that is near another of its row, which must come earlier in the frame.
  void offsets(const auto& rows, auto field, auto origin) {
    integers(rows, [&](const auto& row) {
      return to_word(std::invoke(field, row)) - to_word(std::invoke(origin, row));
    });
  }

  void decimals(const auto& rows, auto field, Trend trend) {
    for_each_group(rows.size(), [&](std::size_t first, std::size_t size) {
      Group<double> values;
      for (std::size_t index = 0; index < size; ++index)
        values[index] = std::invoke(field, rows[first + index]);
      put_decimals({values.data(), size}, trend, *out_, packing_);
    });
  }

  // `fields` ties a row's open, high, low and close.
  void ohlc(const auto& rows, auto fields) {
    for_each_group(rows.size(), [&](std::size_t first, std::size_t size) {
      Ohlc<double> prices;
      auto& [open, high, low, close] = prices;
      for (std::size_t index = 0; index < size; ++index)
        std::tie(open[index], high[index], low[index], close[index]) = fields(rows[first + index]);
      put_ohlc(prices, size, *out_);
    });
  }

  // The bytes of spans whose sizes the reader already knows.
  void texts(const auto& pieces) {
    std::string joined;
    joined.reserve(total_size(pieces));
    for (const auto& piece : pieces) joined.append(piece.data(), piece.size());
    put_texts(joined, *out_);
  }

 private:
  void words(const auto& rows, auto field, Word most, auto put) {
    for_each_group(rows.size(), [&](std::size_t first, std::size_t size) {
      Group<Word> values;
      Word all_bits = 0;
      for (std::size_t index = 0; index < size; ++index) {
        values[index] = to_word(std::invoke(field, rows[first + index]));
        all_bits |= values[index];
      }
      check(all_bits <= most || *std::max_element(values.data(), values.data() + size) <= most,
            "a value is out of range");
      put({values.data(), size}, *out_, packing_);
    });
  }

  ArchiveWriter* out_;
  Packing packing_;
};

class ColumnReader {
 public:
  static constexpr bool reads = true;
  template <class Value>
  using Coded = Value;

  explicit ColumnReader(ArchiveReader& in) : in_(&in) {}

  static void check(bool holds, const char* otherwise) { require(holds, otherwise); }

  void count(std::size_t& value, std::size_t most) {
    in_->get(value);
    check(value <= most, "a frame has too many rows");
  }

  void integers(auto&& rows, auto field, Word most = any_word) { words(rows, field, most, take_integers); }
  void deltas(auto&& rows, auto field, Word most = any_word) { words(rows, field, most, take_deltas); }

  void offsets(auto&& rows, auto field, auto origin) {
    integers(rows, field);
    for (auto& row : rows) {
      auto& value = std::invoke(field, row);
      value = as_signed(to_word(value) + to_word(std::invoke(origin, row)));
    }
  }

  void decimals(auto&& rows, auto field, Trend trend) {
    for_each_group(rows.size(), [&](std::size_t first, std::size_t size) {
      Group<double> values;
      take_decimals(*in_, trend, {values.data(), size});
      for (std::size_t index = 0; index < size; ++index)
        std::invoke(field, rows[first + index]) = values[index];
    });
  }

  void ohlc(auto&& rows, auto fields) {
    for_each_group(rows.size(), [&](std::size_t first, std::size_t size) {
      Ohlc<double> prices;
      take_ohlc(*in_, size, prices);
      const auto& [open, high, low, close] = prices;
      for (std::size_t index = 0; index < size; ++index)
        fields(rows[first + index]) = std::tie(open[index], high[index], low[index], close[index]);
    });
  }

  void texts(const auto& pieces) {
    std::string joined(total_size(pieces), '\0');
    take_texts(*in_, joined);
    std::size_t start = 0;
    for (const auto& piece : pieces) start += joined.copy(piece.data(), piece.size(), start);
  }

 private:
  void words(auto& rows, auto field, Word most, auto take) {
    using Value = std::remove_reference_t<decltype(std::invoke(field, rows[0]))>;
    if constexpr (std::is_unsigned_v<Value>) most = std::min<Word>(most, std::numeric_limits<Value>::max());
    for_each_group(rows.size(), [&](std::size_t first, std::size_t size) {
      Group<Word> values;
      if (take == take_integers && skip_zeros(*in_)) return;
      take(*in_, {values.data(), size});
      Word largest = 0;
      for (std::size_t index = 0; index < size; ++index) {
        largest = std::max(largest, values[index]);
        std::invoke(field, rows[first + index]) = from_word<Value>(values[index]);
      }
      check(largest <= most, "a value is out of range");
    });
  }

  ArchiveReader* in_;
};

}  // namespace tapeline::store
