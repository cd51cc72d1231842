#include "engine/store/columns/texts.hpp"

#include <zstd.h>

#include <memory>
#include <new>

namespace tapeline::store {
namespace {

// Below this, zstd takes longer than all the rest of a frame, and saves little.
constexpr std::size_t least_compressed_bytes = 512;

template <class Context>
using Owned = std::unique_ptr<Context, std::size_t (*)(Context*)>;

template <class Context>
Owned<Context> own(Context* context, std::size_t (*release)(Context*)) {
  if (!context) throw std::bad_alloc();
  return {context, release};
}

Owned<ZSTD_CCtx> make_compressor() {
  auto context = own(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  // Shorter matches among ids are chance, and cost more time and room than their bytes.
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_minMatch, 7);
  return context;
}

// Empty unless it is smaller.
std::string compress(std::string_view texts) {
  if (texts.size() < least_compressed_bytes) return {};
  thread_local const auto compressor = make_compressor();
  std::string packed(ZSTD_compressBound(texts.size()), '\0');
  const std::size_t size =
      ZSTD_compress2(compressor.get(), packed.data(), packed.size(), texts.data(), texts.size());
  packed.resize(ZSTD_isError(size) == 0 && size < texts.size() ? size : 0);
  return packed;
}

}  // namespace

void put_texts(std::string_view texts, ArchiveWriter& out) {
  if (texts.empty()) return;
  const std::string packed = compress(texts);
  out.put(packed);
  if (packed.empty()) out.bytes += texts;
}

void take_texts(ArchiveReader& in, std::span<char> texts) {
  if (texts.empty()) return;
  const auto packed = in.take<std::string_view>();
  if (packed.empty()) {
    in.take_raw(texts.size()).copy(texts.data(), texts.size());
    return;
  }
  thread_local const auto decompressor = own(ZSTD_createDCtx(), ZSTD_freeDCtx);
  const std::size_t size =
      ZSTD_decompressDCtx(decompressor.get(), texts.data(), texts.size(), packed.data(), packed.size());
  require(size == texts.size(), "its texts cannot be decompressed");
}

}  // namespace tapeline::store
