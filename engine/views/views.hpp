// All views of one shard, as a state machine: blocks in, results out. It has no clock, thread or file, so
// live traffic and files get the same answers from it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/views/admission.hpp"
#include "engine/views/asset_image.hpp"
#include "engine/views/averages.hpp"
#include "engine/views/block.hpp"
#include "engine/views/candles.hpp"
#include "engine/views/catalog.hpp"
#include "engine/views/outliers.hpp"
#include "engine/views/settings.hpp"
#include "engine/views/sink.hpp"

namespace tapeline::views {

struct Admitted {
  std::uint32_t applied = 0;
  std::uint32_t dropped = 0;
};

class Views {
 public:
  explicit Views(const Settings& settings);
  Views(const Views&) = delete;
  Views& operator=(const Views&) = delete;

  // The number by which blocks know the asset. A new one is noted in the block. Nothing if there are too
  // many.
  std::optional<std::uint32_t> number_asset(std::string_view name, BlockWriter& writer);

  // These two are for restoring what blocks once brought. The asset must be new.
  std::uint32_t add_asset(std::string_view name);
  void name_feed(std::uint32_t feed, std::string_view name) { catalog_.name_feed(feed, name); }

  // Every row goes through these two in turn. The first marks the records that are not to be applied.
  Admitted admit(Block& block, Rows rows, TimeLimits limits) {
    // A trade that is turned down changes nothing, so the general way can look at it again.
    const bool is_lone_trade = rows.size() == 1 && block.entry[rows.begin] == Entry::trade;
    if (is_lone_trade && admission_.admit_trade(block, rows.begin, limits, false) == Outcome::applied)
      return {.applied = 1};
    return admit_rows(block, rows, limits);
  }
  void apply(const Block& block, Rows rows, Sink& sink) {
    outliers_.apply(block, rows, sink);  // first, because alerts cannot wait
    candles_.apply(block, rows, sink);
    averages_.apply(block, rows, sink);
  }

  // Replaces what the image held. It allocates only if the image has not yet held as much.
  void freeze(std::uint32_t asset, AssetImage& image) const;

  // Reads one image, written by views with those settings. Whatever is still empty here takes the saved
  // state that matches it, as carry_over.hpp has it. Throws Malformed, perhaps with some parts loaded.
  void load(std::uint32_t asset, ArchiveReader& in, const Settings& saved_under);

  const Catalog& catalog() const { return catalog_; }
  const Outliers& outliers() const { return outliers_; }
  const Candles& candles() const { return candles_; }
  Averages& averages() { return averages_; }

 private:
  Admitted admit_rows(Block& block, Rows rows, TimeLimits limits);
  void note_name(const Block& block, std::uint32_t row);

  Catalog catalog_;
  Admission admission_;
  Outliers outliers_;
  Candles candles_;
  Averages averages_;
};

}  // namespace tapeline::views
