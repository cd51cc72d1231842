// Gathers results as columns, in memory that NumPy can take over.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "feeders/files/chunk_assets.hpp"
#include "ipc/record_checks.hpp"
#include "tools/backtest/large_array.hpp"
#include "tools/output/result_fields.hpp"

namespace tapeline::python {

using Cells = backtest::LargeArray<std::uint64_t>;

class ResultColumns {
 public:
  enum class Kind { time, number, whole, flag, text };

  static constexpr std::uint64_t no_text = -1;

  struct Column {
    std::string_view name;
    Kind kind;
    Cells cells;                           // an absent number is packed, and a text is its place in `texts`
    backtest::LargeArray<bool> is_absent;  // of whole numbers, up to the last that is
    std::unique_ptr<feeders::ChunkAssets> texts = std::make_unique<feeders::ChunkAssets>();
  };

  // For rows like this one. Its values do not matter.
  template <class Row>
  explicit ResultColumns(const Row& sample) {
    Declaration declaration{&columns_};
    output::put_fields(sample, declaration);
  }

  template <class Row>
  [[gnu::flatten]] void add(const Row& row) {
    Filling filling{columns_.data()};
    ++size_;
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

    // A result's text has the room after it that the table needs.
    std::uint64_t cell(std::string_view text) const {
      if (text.empty()) return no_text;
      const std::uint32_t place = column->texts->find(text);
      return place != feeders::ChunkAssets::none ? place : column->texts->add(text);
    }
    static std::uint64_t cell(output::Time time) { return time.ns; }
    static std::uint64_t cell(double number) { return std::bit_cast<std::uint64_t>(number); }
    static std::uint64_t cell(output::Rounded number) { return cell(number.value); }
    static std::uint64_t cell(std::unsigned_integral auto whole) { return whole; }
    template <class Value>
    std::uint64_t cell(std::optional<Value> value) const {
      if (value) return cell(*value);
      if (column->kind == Kind::whole) {
        column->is_absent.resize(column->cells.size() + 1);
        column->is_absent[column->cells.size()] = true;
      }
      return column->kind == Kind::number ? absent_bits : column->kind == Kind::text ? no_text : 0;
    }

    void field(std::string_view /*name*/, const auto& value) {
      const std::uint64_t bits = cell(value);
      const std::size_t row = column->cells.size();
      column->cells.resize(row + 1);
      if (bits != 0) column->cells[row] = bits;  // so a column of zeros takes no memory
      ++column;
    }
    static void dispensable(std::initializer_list<std::string_view> /*names*/) {}
  };

  std::vector<Column> columns_;
  std::size_t size_ = 0;
};

}  // namespace tapeline::python
