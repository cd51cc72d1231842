// The numbers of a column's assets, a stretch of rows at a time.
#pragma once

#include <cstdint>
#include <exception>
#include <span>
#include <string_view>
#include <thread>
#include <vector>

#include "tools/python/native/text_column.hpp"

namespace tapeline::python {

struct RowRange {
  std::size_t first = 0;
  std::size_t size = 0;
};

// Numbering takes about as long as a view does, so a second thread works one stretch ahead.
class AssetsAhead {
 public:
  explicit AssetsAhead(TextColumn& column) : column_(&column) {}
  AssetsAhead(const AssetsAhead&) = delete;
  AssetsAhead& operator=(const AssetsAhead&) = delete;
  ~AssetsAhead();

  // `next` is what the next call will take. The numbers are valid until then.
  std::span<const std::uint32_t> take(RowRange rows, RowRange next);

  // Of any number that has been taken.
  std::string_view name(std::uint32_t number) const { return names_[number]; }
  std::uint32_t bad_number() const { return bad_number_; }
  bool has_bad_name() const { return bad_number_ < names_.size(); }

 private:
  void number(RowRange rows) noexcept;

  std::vector<std::uint32_t> taken_;
  std::vector<std::string_view> names_;
  std::uint32_t bad_number_ = UINT32_MAX;

  // The worker's, while there is one.
  TextColumn* column_;
  AssetNumbers assets_;
  std::vector<std::uint32_t> ahead_;
  std::exception_ptr error_;

  std::thread worker_;
};

}  // namespace tapeline::python
