#pragma once

#include <cmath>
#include <optional>

namespace tapeline::testing {

// A figure that the product may round differently: within about one part in 10^15 of `scale`.
struct Figure {
  double value = 0;
  double scale = 0;  // what the figure would be if no terms cancelled

  bool admits(double actual) const { return std::abs(actual - value) <= 1e-15 * scale; }
};

inline bool admits(const std::optional<Figure>& expected, std::optional<double> actual) {
  return expected && actual ? expected->admits(*actual) : !expected && !actual;
}

// A weighted mean in long doubles, whose wider range and precision stand in for exact arithmetic.
class WideMean {
 public:
  void add(long double value, long double weight) {
    sum_ += value * weight;
    magnitude_ += std::abs(value) * weight;
    weight_ += weight;
  }

  Figure weight() const { return {static_cast<double>(weight_), static_cast<double>(weight_)}; }
  std::optional<Figure> mean() const {
    if (weight_ == 0) return std::nullopt;
    return Figure{static_cast<double>(sum_ / weight_), static_cast<double>(magnitude_ / weight_)};
  }

 private:
  long double sum_ = 0;
  long double magnitude_ = 0;
  long double weight_ = 0;
};

}  // namespace tapeline::testing
