// Values as bytes, for files and for requests. The reader trusts nothing.
//
// Integers and enumerations are LEB128, zigzagged if signed. A double is its 8 bytes, little-endian. A string
// or a container is its size and then its items. A struct is the members that its `fields(self)` ties.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <tapeline/error.hpp>

namespace tapeline {

static_assert(std::endian::native == std::endian::little);

// Bytes that no writer could have produced.
class Malformed : public Error {
 public:
  using Error::Error;
};

inline void require(bool holds, const char* otherwise) {
  if (!holds) [[unlikely]]
    throw Malformed(otherwise);
}

constexpr std::uint64_t zigzag(std::int64_t value) {
  return static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
}
constexpr std::int64_t unzigzag(std::uint64_t value) {
  return static_cast<std::int64_t>(value >> 1 ^ -(value & 1));
}

namespace detail {

template <class Value>
concept HasFields = requires(Value value) {
  Value::fields(value);
};

template <class Value>
concept TupleLike = requires {
  std::tuple_size<Value>::value;
};

template <class Value>
concept MapLike = requires {
  typename Value::mapped_type;
};

}  // namespace detail

class ArchiveWriter {
 public:
  template <class... Values>
  void put(const Values&... values) {
    (put_one(values), ...);
  }

  void put_raw(const void* data, std::size_t size) { bytes.append(static_cast<const char*>(data), size); }

  std::string bytes;

 private:
  void put_number(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes.push_back(static_cast<char>(value | 0x80));
    bytes.push_back(static_cast<char>(value));
  }

  template <class Value>
  void put_one(const Value& value) {
    if constexpr (std::is_same_v<Value, double>) {
      put_raw(&value, sizeof value);
    } else if constexpr (std::is_signed_v<Value>) {
      put_number(zigzag(value));
    } else if constexpr (std::is_unsigned_v<Value> || std::is_enum_v<Value>) {
      put_number(static_cast<std::uint64_t>(value));
    } else if constexpr (std::is_convertible_v<Value, std::string_view>) {
      put_number(value.size());
      put_raw(value.data(), value.size());
    } else if constexpr (detail::HasFields<Value>) {
      put_one(Value::fields(value));
    } else if constexpr (detail::TupleLike<Value>) {
      std::apply([this](const auto&... parts) { this->put(parts...); }, value);
    } else {
      put_number(value.size());
      for (const auto& item : value) put_one(item);
    }
  }
};

// Throws Malformed. Whoever reads an enumeration checks its range.
class ArchiveReader {
 public:
  explicit ArchiveReader(std::string_view bytes) : rest_(bytes) {}

  template <class... Values>
  void get(Values&... values) {
    (get_one(values), ...);
  }

  template <class Value>
  Value take() {
    Value value{};
    get_one(value);
    return value;
  }

  std::string_view take_raw(std::size_t size) {
    require(size <= rest_.size(), "it ends too soon");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest() const { return rest_; }

 private:
  std::uint64_t take_number() {
    std::uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      require(shift < 64, "a number is too long");
      const auto byte = static_cast<std::uint8_t>(take_raw(1)[0]);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
  }

  template <class Value, class Wide>
  static Value narrow(Wide wide) {
    require(static_cast<Wide>(static_cast<Value>(wide)) == wide, "a number is out of range");
    return static_cast<Value>(wide);
  }

  template <class Value>
  void get_one(Value& value) {
    if constexpr (std::is_same_v<Value, double>) {
      std::memcpy(&value, take_raw(sizeof value).data(), sizeof value);
    } else if constexpr (std::is_signed_v<Value>) {
      value = narrow<Value>(unzigzag(take_number()));
    } else if constexpr (std::is_unsigned_v<Value>) {
      value = narrow<Value>(take_number());
    } else if constexpr (std::is_enum_v<Value>) {
      value = static_cast<Value>(take<std::make_unsigned_t<std::underlying_type_t<Value>>>());
    } else if constexpr (std::is_convertible_v<Value, std::string_view>) {
      value = take_raw(take_number());
    } else if constexpr (detail::HasFields<Value>) {
      auto fields = Value::fields(value);
      get_one(fields);
    } else if constexpr (detail::TupleLike<Value>) {
      std::apply([this](auto&... parts) { this->get(parts...); }, value);
    } else {
      get_items(value);
    }
  }

  // One by one, so that a false size runs out of bytes before it runs out of memory.
  template <class Container>
  void get_items(Container& items) {
    items.clear();
    for (std::uint64_t left = take_number(); left > 0; --left) {
      if constexpr (detail::MapLike<Container>) {
        get_one(items[take<typename Container::key_type>()]);
      } else {
        get_one(items.emplace_back());
      }
    }
  }

  std::string_view rest_;
};

template <class... Values>
std::string to_bytes(const Values&... values) {
  ArchiveWriter writer;
  writer.put(values...);
  return std::move(writer.bytes);
}

template <class Value>
Value from_bytes(std::string_view bytes) {
  ArchiveReader reader(bytes);
  auto value = reader.take<Value>();
  require(reader.rest().empty(), "it goes on after its end");
  return value;
}

}  // namespace tapeline
