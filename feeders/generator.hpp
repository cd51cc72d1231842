// The standard load: Zipf (s = 1) popularity, log-normal amounts (median 10, sigma 1.7, four decimals),
// random-walk prices in cents, and 100,000 short user ids. The same options give the same trades.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "feeders/source.hpp"
#include "ipc/time_units.hpp"

namespace tapeline::feeders {

inline constexpr std::int64_t standard_spacing_ns = day_ns / 15'000'000;
inline constexpr std::uint32_t standard_user_count = 100'000;  // u0, u1, u2...

struct GeneratorOptions {
  std::uint64_t count = 0;
  std::int64_t start_ns = 0;
  std::int64_t spacing_ns = standard_spacing_ns;
  std::uint32_t assets = 200;
  std::uint64_t seed = 1;
};

class Generator final : public Source {
 public:
  explicit Generator(const GeneratorOptions& options);

  Batch next() override;
  std::string_view asset_name(std::uint32_t index) const override { return names_[index]; }
  void reject(std::size_t /*index*/, Outcome /*cause*/) override {}
  Progress progress() const override { return {made_, options_.count}; }

  // Makes `count` more trades from where it is, at another spacing.
  void extend(std::uint64_t count, std::int64_t spacing_ns);

 private:
  // Walker's alias method: pick a column evenly, then it or its alias.
  struct Column {
    std::uint32_t keep_below;
    std::uint32_t alias;
  };

  struct User {
    std::array<char, 7> text;
    std::uint8_t size;
  };

  static std::vector<Column> zipf_columns(std::uint32_t assets);
  double amount_for(std::uint32_t random) const;

  GeneratorOptions options_;
  std::uint64_t made_ = 0;
  std::int64_t time_ns_;
  std::uint64_t random_state_;
  std::vector<std::string> names_;
  std::vector<Column> columns_;
  std::vector<std::int64_t> cents_;
  std::vector<double> amount_quantiles_;
  std::vector<User> users_;
  std::vector<Trade> trades_;
};

}  // namespace tapeline::feeders
