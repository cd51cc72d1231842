// Saves and loads whole rigs, and makes traffic that reaches every part of an image.
#pragma once

#include <string>
#include <vector>

#include "tests/engine/views/rig.hpp"

namespace tapeline::testing {

struct Scenario {
  views::Settings settings;
  Records records;
};

// Two or more views of each kind. Bars and trades, with late ones, duplicates and rejections.
Scenario random_scenario(std::uint64_t seed);

std::string bytes_of(const views::AssetImage& image);
std::string image_of(const Rig& rig, std::uint32_t asset = 0);

// Adds the asset if it is new.
void load_image(Rig& rig, std::string_view asset, std::string_view image, const views::Settings& saved_under);
void load_all(Rig& rig, const Rig& saved, const views::Settings& saved_under);

// What these records alone bring, without the alerts' numbers.
Results results_of(Rig& rig, const Records& records);

Records slice(const Records& records, std::int64_t begin, std::int64_t end);

}  // namespace tapeline::testing
