#include "tools/python/native/numpy_texts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <locale>

#include "tools/python/native/interpreter.hpp"

namespace tapeline::python {
namespace {

// A cell's padding can be read, so this takes a word at a time, with no branch on a short text's length.
std::string_view without_zeros_at_end(const char* cell, std::size_t width) {
  std::size_t size = 0;
  for (std::size_t start = 0; start < width; start += 8) {
    std::uint64_t word = feeders::load_word(cell + start);
    if (width - start < 8) word &= (std::uint64_t{1} << 8 * (width - start)) - 1;
    size = word != 0 ? start + 8 - std::countl_zero(word) / 8 : size;
  }
  return {cell, size};
}

template <class Character>
class FixedTexts final : public TextColumn {
 public:
  FixedTexts(std::span<const Character> cells, std::size_t width)
      : TextColumn(cells.size() / width), cells_(cells), width_(width) {}

  void read(std::size_t first, std::span<std::string_view> texts) override {
    const auto cells = cells_.subspan(first * width_, texts.size() * width_);
    char* const bytes = scratch(cells.size_bytes());
    const bool is_ascii = narrow(cells, bytes);
    const std::size_t width = width_ * (is_ascii ? 1 : sizeof(Character));
    for (std::size_t row = 0; row < texts.size(); ++row) {
      if constexpr (sizeof(Character) > 1) {
        if (!is_ascii) encode(cells.subspan(row * width_, width_), {bytes + row * width, width});
      }
      texts[row] = without_zeros_at_end(bytes + row * width, width);
    }
  }

  bool has_longer_than(std::size_t bytes) override {
    return width_ * sizeof(Character) > bytes && TextColumn::has_longer_than(bytes);
  }

 private:
  // Returns whether that gave UTF-8.
  static bool narrow(std::span<const Character> cells, char* __restrict bytes) {
    Character all_bits = 0;
    for (std::size_t index = 0; index < cells.size(); ++index) {
      bytes[index] = static_cast<char>(cells[index]);
      all_bits |= cells[index];
    }
    return sizeof(Character) == 1 || all_bits < 0x80;
  }

  static void encode(std::span<const char32_t> cell, std::span<char> bytes) {
    static const auto& utf8 =
        std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
    std::ranges::fill(bytes, 0);
    std::mbstate_t state{};
    const char32_t* read = nullptr;
    auto* const start = reinterpret_cast<char8_t*>(bytes.data());
    char8_t* written = nullptr;
    // It fails only past U+10FFFF, which Python's strings never are.
    utf8.out(state, cell.data(), cell.data() + cell.size(), read, start, start + bytes.size(), written);
  }

  std::span<const Character> cells_;
  std::size_t width_;
};

class ObjectTexts final : public TextColumn {
 public:
  ObjectTexts(std::span<PyObject* const> objects, PyObject* missing, std::string field)
      : TextColumn(objects.size()),
        objects_(objects),
        missing_(missing),
        field_("each " + std::move(field)) {}

  void read(std::size_t first, std::span<std::string_view> texts) override {
    const WithGil gil;
    for (std::size_t row = 0; row < texts.size(); ++row) texts[row] = text_at(first + row);
    copy_to_scratch(texts);
  }

  // A few objects usually make up the whole column, so their addresses spare reading them.
  void number(std::size_t first, std::span<std::uint32_t> numbers, AssetNumbers& assets) override {
    for (std::size_t row = 0; row < numbers.size();) {
      const WithGil gil;
      known_.assign(known_slots, {});  // without the GIL, an address may have passed to another object
      for (const std::size_t end = std::min(row + rows_per_hold, numbers.size()); row < end; ++row)
        numbers[row] = number_at(first + row, assets);
    }
  }

  void check() override { has_longer_than(0); }

  bool has_longer_than(std::size_t bytes) override {
    std::size_t longest = 0;
    for (std::size_t row = 0; row < size();) {
      const WithGil gil;
      for (const std::size_t end = std::min(row + rows_per_hold, size()); row < end; ++row)
        longest = std::max(longest, text_at(row).size());
    }
    return longest > bytes;
  }

 private:
  static constexpr std::size_t known_slots = 4093;
  static constexpr std::size_t rows_per_hold = 1 << 18;  // of the GIL: a few ms

  struct Known {
    const PyObject* object = nullptr;
    std::uint32_t number = 0;
  };

  std::uint32_t number_at(std::size_t row, AssetNumbers& assets) {
    const PyObject* const object = objects_[row];
    Known& known = known_[reinterpret_cast<std::uintptr_t>(object) / 16 % known_slots];
    if (known.object != object || object == nullptr) [[unlikely]] {
      std::array text{text_at(row)};
      copy_to_scratch(text);
      known = {object, assets.number_of(text[0])};
    }
    return known.number;
  }

  std::string_view text_at(std::size_t row) const {
    if (constexpr std::size_t lead = 16; row + lead < size()) __builtin_prefetch(objects_[row + lead]);
    PyObject* const object = objects_[row];
    if (object == nullptr || object == Py_None || object == missing_) return {};
    if (PyUnicode_CheckExact(object) && PyUnicode_IS_COMPACT_ASCII(object)) [[likely]]
      return {static_cast<const char*>(PyUnicode_DATA(object)),
              static_cast<std::size_t>(PyUnicode_GET_LENGTH(object))};
    if (PyFloat_Check(object) && std::isnan(PyFloat_AS_DOUBLE(object))) return {};
    return text_of(object, field_.c_str());
  }

  std::span<PyObject* const> objects_;
  PyObject* missing_;
  std::string field_;
  std::vector<Known> known_;
};

}  // namespace

TextColumnPointer fixed_texts(std::span<const char> cells, std::size_t width) {
  return std::make_unique<FixedTexts<char>>(cells, width);
}

TextColumnPointer fixed_texts(std::span<const char32_t> cells, std::size_t width) {
  return std::make_unique<FixedTexts<char32_t>>(cells, width);
}

TextColumnPointer object_texts(std::span<PyObject* const> objects, PyObject* missing, std::string field) {
  return std::make_unique<ObjectTexts>(objects, missing, std::move(field));
}

}  // namespace tapeline::python
