#include "tools/python/native/assets_ahead.hpp"

#include "ipc/worker_thread.hpp"

namespace tapeline::python {

AssetsAhead::~AssetsAhead() {
  if (worker_.joinable()) worker_.join();
}

std::span<const std::uint32_t> AssetsAhead::take(RowRange rows, RowRange next) {
  worker_.joinable() ? worker_.join() : number(rows);
  if (error_) std::rethrow_exception(error_);
  taken_.swap(ahead_);
  bad_number_ = assets_.bad_number();
  names_.insert(names_.end(), assets_.names().begin() + std::ssize(names_), assets_.names().end());
  if (next.size != 0 && spare_cpu_count() != 0)
    worker_ = start_worker("tapeline-assets", [this, next] { number(next); });
  return taken_;
}

void AssetsAhead::number(RowRange rows) noexcept {
  try {
    ahead_.resize(rows.size);
    column_->number(rows.first, ahead_, assets_);
  } catch (...) {
    error_ = std::current_exception();
  }
}

}  // namespace tapeline::python
