// A column of text, read where NumPy, pandas, Polars or Arrow holds it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "feeders/files/chunk_assets.hpp"

namespace tapeline::python {

// Numbers names in the order in which they first come.
class AssetNumbers {
 public:
  // The name is padded, as TextColumn::read() leaves it. All that cannot be an asset's share one number.
  std::uint32_t number_of(std::string_view name) {
    const std::uint32_t number = assets_.find(name);
    return number != feeders::ChunkAssets::none ? number : add(name);
  }

  std::uint32_t bad_number() const { return bad_number_; }

  // Their text never moves.
  const std::vector<std::string_view>& names() const { return assets_.names(); }

 private:
  std::uint32_t add(std::string_view name);

  feeders::ChunkAssets assets_;
  std::uint32_t bad_number_ = feeders::ChunkAssets::none;
};

class TextColumn {
 public:
  static constexpr std::size_t padding_bytes = 16;

  explicit TextColumn(std::size_t size) : size_(size) {}
  virtual ~TextColumn() = default;

  std::size_t size() const { return size_; }

  // These two take the rows from `first` on, and may be called without the GIL.

  // An absent text is empty. Each is valid until the next call, and has padding_bytes readable at its start.
  virtual void read(std::size_t first, std::span<std::string_view> texts) = 0;
  virtual void number(std::size_t first, std::span<std::uint32_t> numbers, AssetNumbers& assets);

  // Throws whatever reading them all would.
  virtual void check() {}
  // Whether any is longer, or may be.
  virtual bool has_longer_than(std::size_t bytes);

 protected:
  // Room for that many bytes and the padding, until the next call.
  char* scratch(std::size_t bytes);
  // Moves the texts there.
  void copy_to_scratch(std::span<std::string_view> texts);

 private:
  std::size_t size_;
  std::vector<char> scratch_;
  std::vector<std::string_view> texts_;
};

using TextColumnPointer = std::unique_ptr<TextColumn>;

// How many rows to take at a time, so that they stay in the cache.
inline constexpr std::size_t rows_per_read = 2048;

// Whole numbers of 1, 2, 4 or 8 bytes. A negative one stands for no text.
struct Codes {
  const std::byte* data = nullptr;
  std::size_t size = 0;
  std::size_t width = 0;
  bool is_signed = true;
};

// Arrow's way to mark absent values: a clear bit.
struct Validity {
  const std::uint8_t* bits = nullptr;  // none if all are there
  std::size_t offset = 0;

  bool has(std::size_t row) const {
    return bits == nullptr || (bits[(offset + row) / 8] >> (offset + row) % 8 & 1) != 0;
  }
};

// Each code is a row of `dictionary`, as in a categorical column.
TextColumnPointer coded_texts(Codes codes, Validity validity, TextColumnPointer dictionary);
TextColumnPointer joined_texts(std::vector<TextColumnPointer> parts);

}  // namespace tapeline::python
