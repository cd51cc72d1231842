#include "feeders/files/decompression.hpp"

#include <archive.h>

#include <algorithm>
#include <array>
#include <exception>
#include <new>

#include <archive_entry.h>
#include <fmt/core.h>
#include <isa-l/igzip_lib.h>

#include <tapeline/error.hpp>

namespace tapeline::feeders {
namespace {

using StoredBytes = std::array<char, 64 * 1024>;

[[noreturn]] void throw_damaged(const InputFile& file, const char* cause) {
  throw Error(fmt::format("{}: the compressed data is truncated or corrupt ({})", file.name(),
                          cause != nullptr ? cause : "unexpected end"));
}

// libarchive does not verify gzip's checksum, so a flipped bit would pass as a wrong price. ISA-L does, and
// is quicker than zlib.
class GzipStream final : public ByteStream {
 public:
  explicit GzipStream(InputFile& file) : file_(file) {
    isal_inflate_init(&state_);
    start_member();
  }

  std::size_t read(std::span<char> buffer) override {
    while (true) {
      if (state_.block_state == ISAL_BLOCK_FINISH) {
        if (state_.avail_in == 0 && !refill()) return 0;
        start_member();
      }
      state_.next_out = reinterpret_cast<std::uint8_t*>(buffer.data());
      state_.avail_out = static_cast<std::uint32_t>(buffer.size());
      if (const int status = isal_inflate(&state_); status < 0) throw_damaged(file_, explain(status));
      if (state_.avail_out < buffer.size()) return buffer.size() - state_.avail_out;
      if (state_.block_state != ISAL_BLOCK_FINISH && state_.avail_in == 0 && !refill())
        throw_damaged(file_, nullptr);
    }
  }

 private:
  // Left to isal_inflate(), a header that spans two reads would be misread.
  void start_member() {
    isal_inflate_reset(&state_);
    state_.crc_flag = ISAL_GZIP;
    isal_gzip_header header{};
    isal_gzip_header_init(&header);
    for (int status = 0; (status = isal_read_gzip_header(&state_, &header)) != ISAL_DECOMP_OK;) {
      if (status != ISAL_END_INPUT) throw_damaged(file_, "incorrect header check");
      if (!refill()) throw_damaged(file_, nullptr);
    }
  }

  static const char* explain(int status) {
    return status == ISAL_INCORRECT_CHECKSUM ? "incorrect data check" : "invalid code";
  }

  bool refill() {
    state_.next_in = reinterpret_cast<std::uint8_t*>(stored_.data());
    state_.avail_in = static_cast<std::uint32_t>(file_.read(stored_));
    return state_.avail_in != 0;
  }

  InputFile& file_;
  inflate_state state_{};
  StoredBytes stored_{};
};

class ArchiveStream final : public ByteStream {
 public:
  explicit ArchiveStream(InputFile& file) : file_(file) {
    if (!archive_) throw std::bad_alloc();
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_format_zip_streamable(archive_.get());
    archive_read_support_format_empty(archive_.get());
    archive_read_support_format_raw(archive_.get());
    if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) fail();
    ended_ = !find_next_file();
  }

  std::size_t read(std::span<char> buffer) override {
    if (ended_) return 0;
    const la_ssize_t size = archive_read_data(archive_.get(), buffer.data(), buffer.size());
    if (size < 0) fail();
    ended_ = size == 0;
    if (ended_ && find_next_file()) refuse("holds more than one file; unpack it and name the files");
    return size;
  }

 private:
  // An exception must not unwind through C, so it waits in `read_error_`.
  static la_ssize_t supply(archive* /*archive*/, void* context, const void** bytes) {
    auto& self = *static_cast<ArchiveStream*>(context);
    try {
      *bytes = self.stored_.data();
      return static_cast<la_ssize_t>(self.file_.read(self.stored_));
    } catch (...) {
      self.read_error_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  bool find_next_file() {
    while (true) {
      archive_entry* entry = nullptr;
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status == ARCHIVE_EOF) return false;
      if (status < ARCHIVE_WARN) fail();
      const char* path = archive_entry_pathname(entry);  // null where the locale cannot spell it
      const std::string_view name = path != nullptr ? path : "";
      if (name.ends_with(".xml") || name.ends_with(".rels") || name == "mimetype") {
        refuse("is a spreadsheet; save it as CSV");
      }
      const bool added_by_macos = name.starts_with("__MACOSX/") || name.ends_with(".DS_Store");
      if (archive_entry_filetype(entry) == AE_IFREG && !added_by_macos) return true;
    }
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw Error(fmt::format("{}: {}", file_.name(), cause));
  }

  [[noreturn]] void fail() const {
    if (read_error_) std::rethrow_exception(read_error_);
    throw_damaged(file_, archive_error_string(archive_.get()));
  }

  InputFile& file_;
  StoredBytes stored_{};
  std::exception_ptr read_error_;
  bool ended_ = false;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
};

constexpr std::string_view gzip_magic = "\x1F\x8B";
constexpr std::array<std::string_view, 5> archive_magics{
    "BZh",               // bzip2
    "PK\x03\x04",        // zip
    "\x28\xB5\x2F\xFD",  // zstd
    "\x50\x2A\x4D\x18",  // zstd from pzstd
    "\xFD\x37zXZ",       // xz
};

struct UnsupportedFormat {
  std::size_t offset;
  std::string_view magic;
  std::string_view cause;
};

constexpr auto unsupported_formats = std::to_array<UnsupportedFormat>({
    {257, {"ustar\0", 6}, "is a tar archive; unpack it and name the files"},
    {257, {"ustar  \0", 8}, "is a tar archive; unpack it and name the files"},
    {0, "7z\xBC\xAF", "is a 7z archive; unpack it and name the files"},
    {0, "Rar!\x1A", "is a RAR archive; unpack it and name the files"},
    {0, "\x04\x22\x4D\x18", "is compressed with lz4; unpack it first"},
    {0, "\x1F\x9D", "is compressed with compress (.Z); unpack it first"},
    {0, "PAR1\x15", "is a Parquet file; export it as CSV"},
    {0, "\xD0\xCF\x11\xE0", "is a spreadsheet; save it as CSV"},
});

}  // namespace

std::string_view explain_unsupported_format(std::string_view first_bytes) {
  for (const auto& [offset, magic, cause] : unsupported_formats) {
    if (offset < first_bytes.size() && first_bytes.substr(offset).starts_with(magic)) return cause;
  }
  return "";
}

std::unique_ptr<ByteStream> open_compressed(InputFile& file) {
  const auto matches = [&](std::string_view magic) { return file.starts_with(magic); };
  if (matches(gzip_magic)) return std::make_unique<GzipStream>(file);
  if (std::ranges::any_of(archive_magics, matches)) return std::make_unique<ArchiveStream>(file);
  return nullptr;
}

}  // namespace tapeline::feeders
