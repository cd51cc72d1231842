// The moving-average views.
#pragma once

#include <span>
#include <vector>

#include "engine/views/block.hpp"
#include "engine/views/catalog.hpp"
#include "engine/views/last_values.hpp"
#include "engine/views/settings.hpp"
#include "engine/views/sink.hpp"

namespace tapeline::views {

class Averages {
 public:
  Averages(std::span<const AverageSettings> settings, const Catalog& catalog)
      : catalog_(&catalog), views_(settings.begin(), settings.end()) {}

  void add_asset();
  void apply(const Block& block, Rows rows, Sink& sink);

  std::uint32_t view_count() const { return static_cast<std::uint32_t>(views_.size()); }

  // Null until the asset has a value. It is good until the next call.
  const Average* current(std::uint32_t asset, std::uint32_t view);

  struct Image {
    struct Window {
      LastValues::Image values;
      bool weighted = false;
    };

    void write(ArchiveWriter& out) const;
    void clear();

    std::vector<Window> windows;  // by view
  };

  void freeze(std::uint32_t asset, Image& image) const;
  void load(std::uint32_t asset, ArchiveReader in, std::span<const AverageSettings> saved_under);

 private:
  void apply_view(std::uint32_t view, const Block& block, Rows rows);

  const Catalog* catalog_;
  std::vector<AverageSettings> views_;
  std::vector<LastValues> windows_;  // by asset, then view
  Average average_;
};

}  // namespace tapeline::views
