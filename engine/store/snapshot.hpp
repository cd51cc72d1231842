// A snapshot is a frame for each asset, in order: the position at which it was saved, and its image.
// The views go on meanwhile, so a replay takes each asset up when it reaches that position.
#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "engine/store/manifest.hpp"
#include "engine/store/views_access.hpp"
#include "engine/views/asset_image.hpp"

namespace tapeline::store {

class SnapshotWriter {
 public:
  // Nothing if it was asked to stop.
  std::optional<Snapshot> write(const Path& folder, std::uint64_t number, const ViewsAccess& access,
                                const std::stop_token& stop);

 private:
  // Kept from one snapshot to the next, so that the views' thread seldom has to enlarge them.
  std::vector<views::AssetImage> images_{32};
};

class BadSnapshot : public Error {
 public:
  using Error::Error;
};

// Throws BadSnapshot.
class SnapshotLoader {
 public:
  // The views must have the snapshot's assets already.
  SnapshotLoader(const Path& folder, const Snapshot& snapshot, const views::Settings& saved_under,
                 views::Views& views);

  // Loads the assets that were saved at or before the position.
  void load_through(Position position);
  // When the next was saved, or never.
  Position next_position() const { return next_position_; }
  bool awaits(std::uint32_t asset) const { return asset >= loaded_ && asset < assets_; }

 private:
  void read_next();

  const views::Settings* saved_under_;
  views::Views* views_;
  std::uint32_t assets_;
  std::uint32_t loaded_ = 0;
  std::optional<FrameReader> file_;
  Position next_position_ = UINT64_MAX;
  std::uint64_t next_offset_ = 0;
  std::string_view next_image_;
  Path path_;
};

}  // namespace tapeline::store
