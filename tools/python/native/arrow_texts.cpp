#include "tools/python/native/arrow_texts.hpp"

#include <algorithm>
#include <cstring>
#include <string>

#include <tapeline/error.hpp>

namespace tapeline::python {
namespace {

template <class Structure>
std::shared_ptr<Structure> make_released() {
  return {new Structure{}, [](Structure* structure) {
            if (structure->release != nullptr) structure->release(structure);
            delete structure;
          }};
}

using Array = std::shared_ptr<const ArrowArray>;

Validity validity_of(const ArrowArray& array) {
  if (array.null_count == 0) return {};
  return {static_cast<const std::uint8_t*>(array.buffers[0]), static_cast<std::size_t>(array.offset)};
}

template <class Value>
const Value* values_of(const ArrowArray& array) {
  return static_cast<const Value*>(array.buffers[1]) + array.offset;
}

// The texts lie end to end, and a second buffer says where each starts.
template <class Offset>
class OffsetTexts final : public TextColumn {
 public:
  explicit OffsetTexts(Array array) : TextColumn(array->length), array_(std::move(array)) {}

  void read(std::size_t first, std::span<std::string_view> texts) override {
    if (texts.empty()) return;  // an empty array need have no buffers
    const Offset* const starts = values_of<Offset>(*array_) + first;
    const std::size_t size = starts[texts.size()] - starts[0];
    char* const bytes = scratch(size);
    std::copy_n(static_cast<const char*>(array_->buffers[2]) + starts[0], size, bytes);
    const Validity validity = validity_of(*array_);
    for (std::size_t row = 0; row < texts.size(); ++row) {
      const std::size_t length = validity.has(first + row) ? starts[row + 1] - starts[row] : 0;
      texts[row] = {bytes + (starts[row] - starts[0]), length};
    }
  }

  bool has_longer_than(std::size_t bytes) override {
    const auto* const starts = values_of<Offset>(*array_);
    Offset longest = 0;
    for (std::size_t row = 0; row < size(); ++row) longest = std::max(longest, starts[row + 1] - starts[row]);
    return static_cast<std::size_t>(longest) > bytes;
  }

 private:
  Array array_;
};

// Each text has 16 bytes, which hold it or say where it is.
class ViewTexts final : public TextColumn {
 public:
  explicit ViewTexts(Array array) : TextColumn(array->length), array_(std::move(array)) {}

  void read(std::size_t first, std::span<std::string_view> texts) override {
    const View* const views = values_of<View>(*array_) + first;
    const Validity validity = validity_of(*array_);
    bool is_padded = first + texts.size() < size();  // a short text is, by the next row's bytes
    for (std::size_t row = 0; row < texts.size(); ++row) {
      const View& view = views[row];
      texts[row] = {reinterpret_cast<const char*>(&view) + sizeof view.size,
                    validity.has(first + row) ? view.size : 0};
      if (texts[row].size() <= sizeof view - sizeof view.size) continue;
      texts[row] = {static_cast<const char*>(array_->buffers[2 + view.buffer]) + view.offset, view.size};
      is_padded = is_padded && view.size >= padding_bytes;
    }
    if (!is_padded) copy_to_scratch(texts);
  }

  // Far quicker than reading them: a long text would need a buffer of its own.
  bool has_longer_than(std::size_t bytes) override {
    constexpr std::int64_t usual_buffers = 3;
    return (bytes < sizeof(View) || array_->buffer_count > usual_buffers) &&
           TextColumn::has_longer_than(bytes);
  }

 private:
  struct View {
    std::uint32_t size;
    std::uint32_t prefix;
    std::uint32_t buffer;
    std::uint32_t offset;
  };

  Array array_;
};

using Make = TextColumnPointer (*)(Array);

template <class Texts>
TextColumnPointer make(Array array) {
  return std::make_unique<Texts>(std::move(array));
}

// For strings and for bytes alike.
Make maker_for(std::string_view format) {
  if (format == "u" || format == "z") return make<OffsetTexts<std::int32_t>>;
  if (format == "U" || format == "Z") return make<OffsetTexts<std::int64_t>>;
  return format == "vu" || format == "vz" ? make<ViewTexts> : nullptr;
}

Codes codes_of(const ArrowArray& array, char format) {
  const std::size_t rank = std::string_view("cCsSiIlL").find(format);
  const std::size_t width = std::size_t{1} << rank / 2;
  return {static_cast<const std::byte*>(array.buffers[1]) + array.offset * width,
          static_cast<std::size_t>(array.length), width, rank % 2 == 0};
}

void check(ArrowArrayStream& stream, int status) {
  if (status == 0) return;
  const char* const cause = stream.get_last_error(&stream);
  throw Error(std::string("cannot read an Arrow column: ") +
              (cause != nullptr ? cause : "no cause is given"));
}

}  // namespace

TextColumnPointer arrow_texts(ArrowArrayStream& stream) {
  const auto schema = make_released<ArrowSchema>();
  check(stream, stream.get_schema(&stream, schema.get()));
  const Make make_texts = maker_for((schema->dictionary != nullptr ? *schema->dictionary : *schema).format);
  if (make_texts == nullptr) return nullptr;

  std::vector<TextColumnPointer> parts;
  while (true) {
    const auto array = make_released<ArrowArray>();
    check(stream, stream.get_next(&stream, array.get()));
    if (array->release == nullptr) return joined_texts(std::move(parts));
    if (schema->dictionary == nullptr) {
      parts.push_back(make_texts(array));
    } else {
      // The dictionary keeps the whole array alive, and with it the codes.
      parts.push_back(coded_texts(codes_of(*array, schema->format[0]), validity_of(*array),
                                  make_texts({array, array->dictionary})));
    }
  }
}

}  // namespace tapeline::python
