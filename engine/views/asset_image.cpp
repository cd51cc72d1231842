#include "engine/views/asset_image.hpp"

#include "engine/views/image_coding.hpp"
#include "engine/views/views.hpp"

namespace tapeline::views {

void AssetImage::write(ArchiveWriter& out) const {
  put_section(out, 0, [&] { admission_.write(out); });
  put_section(out, outliers_.likely_size(), [&] { outliers_.write(out); });
  put_section(out, 0, [&] { candles_.write(out); });
  put_section(out, 0, [&] { averages_.write(out); });
}

void AssetImage::clear() {
  admission_.clear();
  outliers_.clear();
  candles_.clear();
  averages_.clear();
}

void Views::freeze(std::uint32_t asset, AssetImage& image) const {
  image.clear();
  admission_.freeze(asset, image.admission_);
  outliers_.freeze(asset, image.outliers_);
  candles_.freeze(asset, image.candles_);
  averages_.freeze(asset, image.averages_);
}

void Views::load(std::uint32_t asset, ArchiveReader& in, const Settings& saved_under) {
  const auto load_section = [&](auto& part, const auto&... settings) {
    const ArchiveReader section = take_section(in);
    if (!section.rest().empty()) part.load(asset, section, settings...);
  };
  load_section(admission_);
  load_section(outliers_, saved_under.outliers);
  load_section(candles_, saved_under.candles);
  load_section(averages_, saved_under.averages);
}

}  // namespace tapeline::views
