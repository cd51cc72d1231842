#include "tools/python/native/text_column.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <type_traits>

#include <tapeline/error.hpp>
#include <tapeline/text.hpp>

#include "feeders/files/settings.hpp"

namespace tapeline::python {
namespace {

template <class Code>
class CodedTexts final : public TextColumn {
 public:
  CodedTexts(Codes codes, Validity validity, TextColumnPointer dictionary)
      : TextColumn(codes.size),
        codes_(reinterpret_cast<const Code*>(codes.data)),
        validity_(validity),
        dictionary_(std::move(dictionary)),
        texts_(dictionary_->size() + 1, absent),
        numbers_(texts_.size(), unnumbered) {
    dictionary_->read(0, std::span(texts_).first(dictionary_->size()));
  }

  void read(std::size_t first, std::span<std::string_view> texts) override {
    for (std::size_t row = 0; row < texts.size(); ++row) texts[row] = texts_[entry_at(first + row)];
  }

  void number(std::size_t first, std::span<std::uint32_t> numbers, AssetNumbers& assets) override {
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      const std::size_t entry = entry_at(first + row);
      if (numbers_[entry] == unnumbered) [[unlikely]]
        numbers_[entry] = assets.number_of(texts_[entry]);
      numbers[row] = numbers_[entry];
    }
  }

  bool has_longer_than(std::size_t bytes) override {
    return std::ranges::any_of(texts_, [&](std::string_view text) { return text.size() > bytes; });
  }

 private:
  static constexpr std::uint32_t unnumbered = UINT32_MAX;
  static constexpr std::array<char, padding_bytes> padding{};
  static constexpr std::string_view absent{padding.data(), 0};

  // The last entry is the absent text.
  std::size_t entry_at(std::size_t row) const {
    const std::size_t last = texts_.size() - 1;
    return validity_.has(row) ? std::min(static_cast<std::size_t>(codes_[row]), last) : last;
  }

  const Code* codes_;
  Validity validity_;
  TextColumnPointer dictionary_;
  std::vector<std::string_view> texts_;
  std::vector<std::uint32_t> numbers_;
};

class JoinedTexts final : public TextColumn {
 public:
  JoinedTexts(std::vector<TextColumnPointer> parts, std::vector<std::size_t> ends)
      : TextColumn(ends.empty() ? 0 : ends.back()), parts_(std::move(parts)), ends_(std::move(ends)) {}

  void read(std::size_t first, std::span<std::string_view> texts) override {
    for_each_part(first, texts, [](TextColumn& part, std::size_t row, auto some) { part.read(row, some); });
  }

  void number(std::size_t first, std::span<std::uint32_t> numbers, AssetNumbers& assets) override {
    for_each_part(first, numbers,
                  [&](TextColumn& part, std::size_t row, auto some) { part.number(row, some, assets); });
  }

  bool has_longer_than(std::size_t bytes) override {
    return std::ranges::any_of(parts_, [&](const auto& part) { return part->has_longer_than(bytes); });
  }

 private:
  template <class Value, class Visit>
  void for_each_part(std::size_t first, std::span<Value> values, Visit visit) {
    while (!values.empty()) {
      const auto end = std::ranges::upper_bound(ends_, first);
      TextColumn& part = *parts_[end - ends_.begin()];
      const std::size_t count = std::min(values.size(), *end - first);
      visit(part, part.size() - (*end - first), values.first(count));
      values = values.subspan(count);
      first += count;
    }
  }

  std::vector<TextColumnPointer> parts_;
  std::vector<std::size_t> ends_;
};

template <class Signed>
TextColumnPointer coded_by(Codes codes, Validity validity, TextColumnPointer dictionary) {
  if (codes.is_signed) return std::make_unique<CodedTexts<Signed>>(codes, validity, std::move(dictionary));
  return std::make_unique<CodedTexts<std::make_unsigned_t<Signed>>>(codes, validity, std::move(dictionary));
}

}  // namespace

std::uint32_t AssetNumbers::add(std::string_view name) {
  if (!feeders::is_asset_name(name)) {
    if (bad_number_ == feeders::ChunkAssets::none) bad_number_ = assets_.add("\xFF");  // which is not UTF-8
    return bad_number_;
  }
  if (assets_.names().size() == max_assets) throw UsageError(std::string(describe(Outcome::too_many_assets)));
  return assets_.add(name);
}

void TextColumn::number(std::size_t first, std::span<std::uint32_t> numbers, AssetNumbers& assets) {
  for (std::size_t done = 0; done < numbers.size(); done += rows_per_read) {
    texts_.resize(std::min(rows_per_read, numbers.size() - done));
    read(first + done, texts_);
    std::ranges::transform(texts_, &numbers[done],
                           [&](std::string_view name) { return assets.number_of(name); });
  }
}

bool TextColumn::has_longer_than(std::size_t bytes) {
  std::size_t longest = 0;
  for (std::size_t first = 0; first < size_; first += rows_per_read) {
    texts_.resize(std::min(rows_per_read, size_ - first));
    read(first, texts_);
    for (const std::string_view text : texts_) longest = std::max(longest, text.size());
  }
  return longest > bytes;
}

char* TextColumn::scratch(std::size_t bytes) {
  if (scratch_.size() < bytes + padding_bytes) scratch_.resize(bytes + padding_bytes);
  return scratch_.data();
}

void TextColumn::copy_to_scratch(std::span<std::string_view> texts) {
  std::size_t bytes = 0;
  for (const std::string_view text : texts) bytes += text.size();
  char* next = scratch(bytes);
  for (std::string_view& text : texts) {
    detail::copy_short(next, text.data(), text.size());
    text = {next, text.size()};
    next += text.size();
  }
}

TextColumnPointer coded_texts(Codes codes, Validity validity, TextColumnPointer dictionary) {
  const auto make = codes.width == 1   ? coded_by<std::int8_t>
                    : codes.width == 2 ? coded_by<std::int16_t>
                    : codes.width == 4 ? coded_by<std::int32_t>
                                       : coded_by<std::int64_t>;
  return make(codes, validity, std::move(dictionary));
}

TextColumnPointer joined_texts(std::vector<TextColumnPointer> parts) {
  std::vector<std::size_t> ends;
  ends.reserve(parts.size());
  for (const auto& part : parts) ends.push_back((ends.empty() ? 0 : ends.back()) + part->size());
  return std::make_unique<JoinedTexts>(std::move(parts), std::move(ends));
}

}  // namespace tapeline::python
