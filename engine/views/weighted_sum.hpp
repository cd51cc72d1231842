#pragma once

#include <array>
#include <cmath>
#include <optional>

namespace tapeline::views {

// The sum of weights and the sum of value x weight: a volume and a turnover, or the two halves of a mean.
// Each also keeps what rounding took from it, which doubles its precision.
class WeightedSum {
 public:
  static WeightedSum of_totals(double weight, double weighted_values) {
    WeightedSum sum;
    sum.rounded_ = Pair{weight, weighted_values};
    return sum;
  }

  // The whole state, for saving it.
  using Terms = std::array<double, 4>;
  Terms terms() const { return {rounded_[0], rounded_[1], lost_[0], lost_[1]}; }
  static WeightedSum of_terms(const Terms& terms) {
    WeightedSum sum = of_totals(terms[0], terms[1]);
    sum.lost_ = Pair{terms[2], terms[3]};
    return sum;
  }

  void add(double value, double weight) { add(Pair{weight, value * weight}); }

  void add(const WeightedSum& other) {
    add(other.rounded_);
    lost_ += other.lost_;
  }

  double weight() const { return total(0); }
  double weighted_values() const { return total(1); }

  // Absent with no weight, or if a sum is too large for a double.
  std::optional<double> mean() const {
    const double mean = total(1) / total(0);
    return std::isfinite(mean) && std::isfinite(total(0)) ? std::optional(mean) : std::nullopt;
  }

 private:
  using Pair [[gnu::vector_size(16), gnu::aligned(8)]] = double;

  // Knuth's two-sum, which needs no branch on which term is larger.
  void add(Pair terms) {
    const Pair sums = rounded_ + terms;
    const Pair part = sums - rounded_;
    lost_ += (rounded_ - (sums - part)) + (terms - part);
    rounded_ = sums;
  }

  double total(int lane) const {
    return std::isfinite(rounded_[lane]) ? rounded_[lane] + lost_[lane] : rounded_[lane];
  }

  Pair rounded_{};
  Pair lost_{};
};

}  // namespace tapeline::views
