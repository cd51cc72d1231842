// One asset's state as it was when Views::freeze() took it, to be written out by another thread.
//
// Large parts are shared with the views, which copy them before they change them. So all but write() belongs
// on the views' thread, destruction too, and an image should be cleared soon after it has been written.
#pragma once

#include "engine/views/admission.hpp"
#include "engine/views/averages.hpp"
#include "engine/views/candles.hpp"
#include "engine/views/outliers.hpp"
#include "ipc/archive.hpp"

namespace tapeline::views {

class AssetImage {
 public:
  // Four sections, each after its length: admission, outliers, candles and averages. One that is empty
  // holds no state. Any thread may call it while the views go on.
  void write(ArchiveWriter& out) const;

  // Lets go of what is shared, and keeps the memory.
  void clear();

 private:
  friend class Views;

  Admission::Image admission_;
  Outliers::Image outliers_;
  Candles::Image candles_;
  Averages::Image averages_;
};

}  // namespace tapeline::views
