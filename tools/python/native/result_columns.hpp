// Gathers results as columns, in memory that NumPy can take over.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "ipc/record_checks.hpp"
#include "tools/output/result_fields.hpp"

namespace tapeline::python {

// Eight bytes a row. It grows by realloc, which moves a large array's pages and copies nothing.
class Cells {
 public:
  void reserve(std::size_t rows);
  std::uint64_t* data() const { return cells_.get(); }

 private:
  std::unique_ptr<std::uint64_t, decltype(&std::free)> cells_{nullptr, std::free};
};

class ResultColumns {
 public:
  enum class Kind { time, number, whole, flag, text };

  struct Column {
    std::string_view name;
    Kind kind;
    Cells cells;            // an absent number is packed, and a text is its place in `texts`
    std::string is_absent;  // a byte for each whole number, up to the last that is
    std::vector<std::string> texts{""};
    absl::flat_hash_map<std::string, std::uint64_t> places{{"", 0}};
    std::uint64_t last_place = 0;
  };

  // For rows like this one. Its values do not matter.
  template <class Row>
  explicit ResultColumns(const Row& sample) {
    Declaration declaration{&columns_};
    output::put_fields(sample, declaration);
  }

  template <class Row>
  [[gnu::flatten]] void add(const Row& row) {
    if (size_ == capacity_) grow();
    Filling filling{columns_.data(), size_++};
    output::put_fields(row, filling);
  }

  std::size_t size() const { return size_; }
  std::vector<Column>& columns() { return columns_; }

 private:
  struct Declaration {
    std::vector<Column>* columns;

    static Kind kind_of(std::string_view /*text*/) { return Kind::text; }
    static Kind kind_of(output::Time /*time*/) { return Kind::time; }
    static Kind kind_of(double /*number*/) { return Kind::number; }
    static Kind kind_of(output::Rounded /*number*/) { return Kind::number; }
    template <std::unsigned_integral Whole>
    static Kind kind_of(Whole /*whole*/) {
      return std::same_as<Whole, bool> ? Kind::flag : Kind::whole;
    }
    template <class Value>
    static Kind kind_of(std::optional<Value> /*value*/) {
      return kind_of(Value{});
    }

    void field(std::string_view name, const auto& value) const { columns->push_back({name, kind_of(value)}); }
    static void dispensable(std::initializer_list<std::string_view> /*names*/) {}
  };

  struct Filling {
    Column* column;
    std::size_t row;

    std::uint64_t cell(std::string_view text) const {
      return text == column->texts[column->last_place] ? column->last_place : place_of(text, *column);
    }
    static std::uint64_t cell(output::Time time) { return time.ns; }
    static std::uint64_t cell(double number) { return std::bit_cast<std::uint64_t>(number); }
    static std::uint64_t cell(output::Rounded number) { return cell(number.value); }
    static std::uint64_t cell(std::unsigned_integral auto whole) { return whole; }
    template <class Value>
    std::uint64_t cell(std::optional<Value> value) const {
      if (value) return cell(*value);
      if (column->kind == Kind::whole) mark_absent(row, *column);
      return column->kind == Kind::number ? absent_bits : 0;
    }

    void field(std::string_view /*name*/, const auto& value) {
      column->cells.data()[row] = cell(value);
      ++column;
    }
    static void dispensable(std::initializer_list<std::string_view> /*names*/) {}
  };

  static std::uint64_t place_of(std::string_view text, Column& column);
  static void mark_absent(std::size_t row, Column& column);
  void grow();

  std::vector<Column> columns_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace tapeline::python
