#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "ipc/cache.hpp"

namespace tapeline::views {

// Hands out zeroed pages that lie side by side. They come back zeroed and are used again, so a steady
// market allocates none.
template <class Page>
class Pool {
 public:
  Page* take() {
    if (spare_.empty()) {
      Slab& slab = *slabs_.emplace_back(std::make_unique<Slab>());
      for (std::size_t index = slab.pages.size(); index-- > 0;) spare_.push_back(&slab.pages[index]);
    }
    Page* page = spare_.back();
    spare_.pop_back();
    return page;
  }

  void give_back(Page* zeroed) { spare_.push_back(zeroed); }

 private:
  struct alignas(apart_bytes) Slab {
    std::array<Page, 128> pages{};
  };

  std::vector<std::unique_ptr<Slab>> slabs_;
  std::vector<Page*> spare_;
};

}  // namespace tapeline::views
