// Any bytes are either refused with an Error or read as valid records. The first byte picks the options.
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string>

#include <tapeline/error.hpp>

#include "feeders/files/file_source.hpp"

namespace tapeline::feeders {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

// A regular file, without a disk.
std::string store(std::string_view text) {
  static const int descriptor = ::memfd_create("input", 0);
  require(::ftruncate(descriptor, 0) == 0 &&
          ::pwrite(descriptor, text.data(), text.size(), 0) == std::ssize(text));
  return "/proc/self/fd/" + std::to_string(descriptor);
}

void read_all(unsigned choice, std::string_view text) {
  constexpr std::array columns{"", "time,price,amount,user_id,trade_id", "time,open,high,low,close",
                               "time=data.T,asset=data.s,price=data.p,amount=data.q"};
  const bool merges = (choice & 4) != 0;
  FileSource source({.paths = std::vector(merges ? 2 : 1, store(text)),
                     .columns = columns.at(choice % columns.size()),
                     .asset = "X",
                     .input_tz = (choice & 8) != 0 ? "America/New_York" : "UTC",
                     .rejects_path = "/dev/null",
                     .report = [](std::string_view message) { require(!message.empty()); }});

  std::uint32_t assets = 0;
  const auto check_record = [&](const auto& record) {
    require(check(record, {.latest_ns = INT64_MAX}) == Outcome::applied);
    if (record.asset.index == assets) ++assets;
    require(record.asset.index < assets);
    const std::size_t name_bytes = source.asset_name(record.asset.index).size();
    require(name_bytes > 0 && name_bytes <= max_asset_bytes);
  };
  for (Batch batch = source.next(); !batch.empty(); batch = source.next()) {
    require(batch.trades.empty() || batch.bars.empty());
    for (const Bar& bar : batch.bars) check_record(bar);
    for (const Trade& trade : batch.trades) {
      check_record(trade);
      require(std::string(trade.user_id) == trade.user_id);  // so that ASan sees a dangling one
    }
    source.reject(batch.size() - 1, Outcome::trade_overlaps_bars);
  }
}

}  // namespace
}  // namespace tapeline::feeders

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  try {
    tapeline::feeders::read_all(data[0], {reinterpret_cast<const char*>(data) + 1, size - 1});
  } catch (const tapeline::Error& error) {
    tapeline::feeders::require(*error.what() != '\0');
  }
  return 0;
}
