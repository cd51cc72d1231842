#include "engine/store/snapshot.hpp"

#include <absl/cleanup/cleanup.h>

#include "engine/store/steps.hpp"

namespace tapeline::store {
namespace {

// A newer format is no reason to fall back, so that error passes.
template <class Action>
void blaming_snapshot(Action action) {
  unless_damaged([](const std::string& fault) { throw BadSnapshot(fault); }, action);
}

}  // namespace

std::optional<Snapshot> SnapshotWriter::write(const Path& folder, std::uint64_t number,
                                              const ViewsAccess& access, const std::stop_token& stop) {
  constexpr std::size_t bytes_per_write = 1 << 20;
  Snapshot snapshot{.number = number};
  FrameWriter file(folder / snapshot.name(), FileKind::snapshot);
  std::size_t frozen = 0;
  const auto thaw = [&] {
    for (; frozen > 0; --frozen) images_[frozen - 1].clear();
  };
  const absl::Cleanup thaw_at_last = [&] { access([&](views::Views&, Position) { thaw(); }); };

  ArchiveWriter out;
  for (bool is_complete = false; !is_complete;) {
    if (stop.stop_requested()) return std::nullopt;
    access([&](const views::Views& views, Position position) {
      const StepClock clock;
      thaw();
      if (snapshot.assets == 0) snapshot.first = position;
      snapshot.end = position;
      const std::uint32_t count = views.catalog().asset_count();
      while (snapshot.assets < count && frozen < images_.size() && (frozen == 0 || clock.has_time()))
        views.freeze(snapshot.assets++, images_[frozen++]);
      is_complete = snapshot.assets == count;
    });
    reach(Step::assets_frozen);
    for (const views::AssetImage& image : std::span(images_).first(frozen)) {
      add_frame(out, [&](ArchiveWriter& payload) {
        payload.put(snapshot.end);
        image.write(payload);
      });
    }
    if (is_complete || out.bytes.size() >= bytes_per_write) {
      file.append(out.bytes);
      out.bytes.clear();
    }
  }
  file.publish();
  snapshot.bytes = file.size();
  return snapshot;
}

SnapshotLoader::SnapshotLoader(const Path& folder, const Snapshot& snapshot,
                               const views::Settings& saved_under, views::Views& views)
    : saved_under_(&saved_under), views_(&views), assets_(snapshot.assets), path_(folder / snapshot.name()) {
  blaming_snapshot([&] {
    if (assets_ > views.catalog().asset_count()) throw Damaged(path_, 0, "it has assets that are not known");
    file_.emplace(path_, FileKind::snapshot);
    read_next();
  });
}

void SnapshotLoader::load_through(Position position) {
  blaming_snapshot([&] {
    while (loaded_ < assets_ && next_position_ <= position) {
      try {
        ArchiveReader image(next_image_);
        views_->load(loaded_++, image, *saved_under_);
      } catch (const Malformed& error) {
        throw Damaged(path_, next_offset_, error.what());
      }
      read_next();
    }
  });
}

void SnapshotLoader::read_next() {
  next_position_ = UINT64_MAX;
  if (loaded_ == assets_) return;
  next_offset_ = file_->offset();
  file_->read([&](std::string_view payload) {
    ArchiveReader reader(payload);
    reader.get(next_position_);
    next_image_ = reader.rest();
  });
}

}  // namespace tapeline::store
