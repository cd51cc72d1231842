#include "engine/store/query/stored_data.hpp"

#include "engine/store/directory.hpp"
#include "engine/store/recovery.hpp"

namespace tapeline::store {
namespace {

views::Settings views_needed(const ShardStore& store, StoredData::Need need) {
  using Need = StoredData::Need;
  const views::Settings all = store.schema().settings;
  if (need == Need::candles) return {.candles = all.candles};
  if (need == Need::averages) return {.averages = all.averages};
  const bool tables_are_behind = store.position() < store.journal().end();
  if (need == Need::thresholds || (need == Need::alerts && tables_are_behind))
    return {.outliers = all.outliers};
  return {};
}

}  // namespace

StoredData::StoredData(const Path& directory, Need need, const Warn& warn) {
  if (!std::filesystem::exists(directory)) throw Error(directory.string() + ": no such directory");
  const auto description = read_description(directory);
  if (!description) throw Error(directory.string() + " holds no data of tapeline's; `serve --data` makes it");
  for (std::uint32_t shard = 0; shard < description->shard_count; ++shard) {
    ShardStore& store = stores_.emplace_back(shard_folder(directory, shard), warn);
    views::Views* views = views_.emplace_back(recover(store, views_needed(store, need)).views).get();
    access_.push_back(
        {&store, [views, end = store.position()](ViewsWork work) { work(*views, end); }, [] {}});
  }
}

}  // namespace tapeline::store
