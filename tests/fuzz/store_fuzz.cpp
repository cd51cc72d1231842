// The input takes the place of the file that it is most like in a copy of a small data directory, with its
// checksums made right. Reading that in every way may throw, but must do nothing worse.
// Its seeds are tests/fixtures/format-1.
#include <numeric>

#include "engine/store/directory.hpp"
#include "engine/store/query/query.hpp"
#include "engine/store/rebuild.hpp"
#include "engine/store/recovery.hpp"
#include "ipc/bytes.hpp"
#include "tests/support/scratch_directory.hpp"
#include "tools/backtest/backtest.hpp"

namespace tapeline::store {
namespace {

// The last frame takes what is left, so that its payload can grow and shrink.
std::string with_right_checksums(std::string_view input) {
  std::string file(input.substr(0, file_header_bytes));
  for (input.remove_prefix(file.size()); input.size() >= frame_header_bytes;) {
    std::size_t size = frame_header_bytes + ipc::ByteReader(input.data()).take<std::uint32_t>();
    if (size + frame_header_bytes > input.size()) size = input.size();
    const std::size_t start = file.size();
    file += input.substr(0, size);
    close_frame(file, start);
    input.remove_prefix(size);
  }
  return file;
}

class Copy {
 public:
  Copy() {
    std::filesystem::copy(TAPELINE_FIXTURES "/format-1", directory(),
                          std::filesystem::copy_options::recursive);
    for (const auto& file : std::filesystem::recursive_directory_iterator(directory())) {
      if (file.is_regular_file()) originals_[file.path()] = scratch_.read(file.path().string());
    }
  }

  Path directory() const { return scratch_.path("data"); }

  // Puts back the file that was replaced last. Returns the path of the one that is replaced now.
  Path replace_one(const std::string& content) {
    if (!replaced_.empty()) scratch_.write(replaced_.string(), originals_[replaced_]);
    const auto likeness = [&](const auto& original) {
      const std::string& bytes = original.second;
      const auto common = static_cast<std::ptrdiff_t>(std::min(bytes.size(), content.size()));
      return std::pair(bytes.compare(0, file_header_bytes, content, 0, file_header_bytes) == 0,
                       std::inner_product(bytes.begin(), bytes.begin() + common, content.begin(), 0,
                                          std::plus(), std::equal_to()));
    };
    replaced_ = std::ranges::max_element(originals_, {}, likeness)->first;
    return scratch_.write(replaced_.string(), content);
  }

 private:
  testing::ScratchDirectory scratch_;
  std::map<Path, std::string> originals_;
  Path replaced_;
};

void attempt(absl::FunctionRef<void()> read) {
  try {
    read();
  } catch (const std::exception&) {
    return;
  }
}

void ignore(const std::string& /*warning*/) {}

template <class Result>
void ask(const ShardAccess& shard, const Query& query = {}) {
  const auto take = [](const Result&) { return true; };
  attempt([&] { answer<Result>({&shard, 1}, query, take); });
  if constexpr (std::is_same_v<Result, Alert> || std::is_same_v<Result, Candle>)
    attempt([&] { read_history(shard.holdings(), 0, 1, Emit<Result>(take)); });
}

void read_shard(const Path& folder) {
  ShardStore store(folder, ignore);
  const auto views = recover(store, store.schema().settings).views;
  const ShardAccess shard{&store, [&](ViewsWork work) { work(*views, store.position()); }, [] {}};
  ask<StoredTrade>(shard);
  ask<Alert>(shard);
  ask<Candle>(shard);
  ask<Candle>(shard, {.assets = {"A0", "A1"}, .since_ns = 0, .interval = "120mo"});
  ask<Threshold>(shard);
  ask<Average>(shard);
  change_views(store, *views, views::Settings::defaults());
}

void read_with(std::string_view input) {
  static Copy copy;
  const Path file = copy.replace_one(with_right_checksums(input));
  if (file.parent_path() == copy.directory()) return attempt([&] { read_description(copy.directory()); });
  attempt([&] { read_shard(file.parent_path()); });
  if (!file.filename().string().starts_with("journal")) return;
  attempt([&] {
    backtest::find_candles(backtest::history_in(copy.directory(), ignore), views::Settings::defaults(),
                           [](const Candle&) {});
  });
}

}  // namespace
}  // namespace tapeline::store

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tapeline::store::read_with({reinterpret_cast<const char*>(data), size});
  return 0;
}
