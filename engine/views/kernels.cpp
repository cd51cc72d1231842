#include "engine/views/kernels.hpp"

#include "ipc/record_checks.hpp"

// Highway includes this file again for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/views/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tapeline::views::HWY_NAMESPACE {

namespace simd = hwy::HWY_NAMESPACE;
using Doubles = simd::CappedTag<double, min_vector_rows>;

// In each loop the last vector overlaps the one before it, so no rows are left over.

bool are_plainly_valid(const std::int64_t* time_ns, const double* price, const double* amount,
                       std::size_t rows, std::int64_t latest_ns) {
  const Doubles doubles;
  const simd::RebindToSigned<Doubles> integers;
  const std::size_t lanes = Lanes(doubles);
  const auto absent = Set(integers, static_cast<std::int64_t>(absent_bits));

  for (std::size_t next = 0; next < rows; next += lanes) {
    const std::size_t row = std::min(next, rows - lanes);
    const auto times = LoadU(integers, time_ns + row);
    const auto prices = LoadU(doubles, price + row);
    const auto amounts = LoadU(doubles, amount + row);

    const auto good_price = IsFinite(prices);
    const auto good_amount = And(IsFinite(amounts), Ge(amounts, Zero(doubles)));
    const auto no_price = RebindMask(doubles, Eq(BitCast(integers, prices), absent));
    const auto no_amount = RebindMask(doubles, Eq(BitCast(integers, amounts), absent));
    const auto good_values = Or(And(good_price, Or(good_amount, no_amount)), And(no_price, good_amount));
    const auto bad_time = Or(Lt(times, Set(integers, february_1970_ns)), Gt(times, Set(integers, latest_ns)));
    if (!AllTrue(doubles, AndNot(RebindMask(doubles, bad_time), good_values))) return false;
  }
  return true;
}

bool are_numbers(const double* values, std::size_t rows) {
  const Doubles doubles;
  const std::size_t lanes = Lanes(doubles);
  auto any_nan = IsNaN(LoadU(doubles, values + rows - lanes));
  for (std::size_t row = 0; row + lanes < rows; row += lanes)
    any_nan = Or(any_nan, IsNaN(LoadU(doubles, values + row)));
  return AllFalse(doubles, any_nan);
}

void find_buckets(const double* price, const double* amount, std::size_t rows, Bucket* buckets) {
  const Doubles doubles;
  const simd::RebindToUnsigned<Doubles> words;
  const simd::Rebind<Bucket, Doubles> narrow;
  const std::size_t lanes = Lanes(doubles);

  for (std::size_t next = 0; next < rows; next += lanes) {
    const std::size_t row = std::min(next, rows - lanes);
    auto values = LoadU(doubles, amount + row);
    if (price != nullptr) values = Mul(Abs(LoadU(doubles, price + row)), values);
    const auto finite = Min(values, Set(doubles, std::numeric_limits<double>::max()));
    const auto found =
        IfThenElse(RebindMask(words, Gt(values, Zero(doubles))),
                   simd::ShiftRight<bucket_shift>(BitCast(words, finite)), Set(words, no_bucket));
    StoreU(TruncateTo(narrow, found), narrow, buckets + row);
  }
}

}  // namespace tapeline::views::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapeline::views {

HWY_EXPORT(are_plainly_valid);
HWY_EXPORT(are_numbers);
HWY_EXPORT(find_buckets);

bool are_plainly_valid(const std::int64_t* time_ns, const double* price, const double* amount,
                       std::size_t rows, std::int64_t latest_ns) {
  return HWY_DYNAMIC_DISPATCH(are_plainly_valid)(time_ns, price, amount, rows, latest_ns);
}

bool are_numbers(const double* values, std::size_t rows) {
  return HWY_DYNAMIC_DISPATCH(are_numbers)(values, rows);
}

void find_buckets_in_vectors(const double* price, const double* amount, std::size_t rows, Bucket* buckets) {
  HWY_DYNAMIC_DISPATCH(find_buckets)(price, amount, rows, buckets);
}

}  // namespace tapeline::views
#endif
