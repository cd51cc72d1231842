#include "engine/store/shard_store.hpp"

#include <set>

#include "engine/store/steps.hpp"

namespace tapeline::store {
namespace {

constexpr std::string_view manifest_name = "manifest";

// Files of this many rows compress well, and those under a quarter of it are merged with the next.
template <class Row>
constexpr std::size_t rows_per_file = std::is_same_v<Row, StoredAlert> ? 32 << 10 : 128 << 10;

template <class Row>
void keep_last_open(const Path& folder, Inventory& inventory) {
  auto& files = inventory.files<Row>();
  for (TableFile& file : files) {
    file.handle =
        &file == &files.back() ? open_if_present(folder / file_name(table_kind<Row>, file.number)) : nullptr;
  }
}

void keep_last_open(const Path& folder, Inventory& inventory) {
  keep_last_open<StoredAlert>(folder, inventory);
  keep_last_open<StoredCandle>(folder, inventory);
}

Manifest read_manifest(const Path& folder) {
  // The first manifest is written before any other file.
  if (!std::filesystem::exists(folder / manifest_name)) {
    if (!std::filesystem::exists(folder)) return {};
    const auto is_draft = [](const auto& file) { return file.path().extension() == ".draft"; };
    if (std::all_of(std::filesystem::directory_iterator(folder), {}, is_draft)) return {};
  }
  auto manifest = FrameReader(folder / manifest_name, FileKind::manifest).read(Manifest::decode);
  keep_last_open(folder, manifest.inventory);
  return manifest;
}

template <class Row>
void write_recent(const Holdings& holdings, Inventory& inventory) {
  std::vector<const Row*> rows;
  const auto add = [&](const Row& row) { rows.push_back(&row); };
  std::vector<Row> made;
  holdings.visit_recent({}, made, add);
  if (rows.empty()) return;

  auto& files = inventory.files<Row>();
  std::vector<Row> earlier;
  if (!files.empty() && files.back().rows < rows_per_file<Row> / 4) {
    unless_damaged(holdings.warn, [&] {
      earlier.reserve(files.back().rows);
      read_table_file(holdings.folder, files.back(), {}, earlier);
      std::ranges::for_each(earlier, add);
      std::rotate(rows.begin(), rows.end() - std::ssize(earlier), rows.end());
      files.pop_back();
    });
  }
  files.push_back(inventory.write_table(holdings.folder, rows));
}

// Files that someone has removed are given up, unless it is the manifest that is out of date.
template <class Row>
void forget_missing(const Path& folder, Inventory& inventory, const Warn& warn) {
  const auto is_later = [&](const std::filesystem::directory_entry& file) {
    const auto numbered = parse_file_name(file.path().filename().string());
    return numbered && numbered->kind == table_kind<Row> && numbered->number > inventory.last_file_number;
  };
  std::erase_if(inventory.files<Row>(), [&](const TableFile& file) {
    const Path path = folder / file_name(table_kind<Row>, file.number);
    if (std::filesystem::exists(path)) return false;
    if (std::any_of(std::filesystem::directory_iterator(folder), {}, is_later))
      throw Error(
          path.string() +
          " is missing, and the manifest is older than the files beside it; restore the whole directory");
    warn(path.string() + " is missing, so its results are given up");
    return true;
  });
}

Inventory with_recent_written(const Holdings& holdings) {
  Inventory inventory = holdings.inventory;
  write_recent<StoredAlert>(holdings, inventory);
  write_recent<StoredCandle>(holdings, inventory);
  return inventory;
}

}  // namespace

ShardStore::ShardStore(Path folder, Warn warn)
    : folder_(std::move(folder)),
      warn_(std::move(warn)),
      state_(read_manifest(folder_)),
      journal_(folder_, std::exchange(state_.segments, {}), state_.progress.position, warn_) {}

void ShardStore::prepare_for_writing() {
  make_directory(folder_);
  if (!std::filesystem::exists(folder_ / manifest_name)) commit();
  forget_missing<StoredAlert>(folder_, state_.inventory, warn_);
  forget_missing<StoredCandle>(folder_, state_.inventory, warn_);
  journal_.repair();
}

void ShardStore::add(std::span<const Span> spans, Results results) {
  const std::scoped_lock lock(mutex_);
  Progress& progress = state_.progress;
  for (const auto& [entry, rows] : spans) {
    progress.ledger.apply(entry->block, rows);
    progress.position = entry->first + rows.end;
  }
  if (results.alerts.empty() && results.candles.empty()) return;
  progress.seqs.alerts += results.alerts.size();
  for (const StoredCandle& change : results.candles)
    progress.seqs.candles = std::max(progress.seqs.candles, change.seq);
  recent_alerts_ += results.alerts.size();
  recent_candles_ += results.candles.size();
  results.alerts.shrink_to_fit();
  results.candles.shrink_to_fit();
  recent_.push_back(std::make_shared<const Results>(std::move(results)));
}

double ShardStore::backlog() const {
  const std::scoped_lock lock(mutex_);
  return std::max(static_cast<double>(recent_alerts_) / rows_per_file<StoredAlert>,
                  static_cast<double>(recent_candles_) / rows_per_file<StoredCandle>);
}

void ShardStore::commit(absl::FunctionRef<void(Inventory&)> amend) {
  std::unique_lock lock(mutex_);
  const Holdings held = holdings_under_lock();
  Manifest manifest{.progress = state_.progress};
  lock.unlock();

  journal_.sync();  // no result may be on disk without the rows that it came of
  manifest.inventory = with_recent_written(held);
  amend(manifest.inventory);
  manifest.segments = journal_.closed_segments(manifest.progress.position);
  // If this fails it may count all the same, so the numbers of its files are not used again.
  lock.lock();
  state_.inventory.last_file_number = manifest.inventory.last_file_number;
  lock.unlock();
  write_file(folder_ / manifest_name, FileKind::manifest, manifest);
  adopt(std::move(manifest.inventory), held.recent);
  remove_unlisted_files();
}

void ShardStore::write_tables() {
  const Holdings held = holdings();
  adopt(with_recent_written(held), held.recent);
}

void ShardStore::change_settings(const views::Settings& settings) {
  const std::scoped_lock lock(mutex_);
  state_.inventory.schema.change_to(
      settings, state_.progress.position,
      std::max(state_.inventory.trades_removed_ns, state_.inventory.bars_removed_ns));
  state_.inventory.snapshots.clear();
}

void ShardStore::adopt(Inventory inventory, const RecentResults& written) {
  keep_last_open(folder_, inventory);
  const std::scoped_lock lock(mutex_);
  state_.inventory = std::move(inventory);
  for (const auto& results : written) {
    recent_alerts_ -= results->alerts.size();
    recent_candles_ -= results->candles.size();
  }
  recent_.erase(recent_.begin(), recent_.begin() + std::ssize(written));
}

void ShardStore::remove_unlisted_files() {
  // The journal may be making its next file. That is named after its end, or later.
  const std::string next_segment = file_name(FileKind::journal, journal_.end());
  const Inventory listed = inventory();
  std::set<std::string> keep;
  for (const Segment& segment : journal_.segments()) keep.insert(segment.name());
  for (const Snapshot& snapshot : listed.snapshots) keep.insert(snapshot.name());
  for (const TableFile& file : listed.alerts) keep.insert(file_name(FileKind::alerts, file.number));
  for (const TableFile& file : listed.candles) keep.insert(file_name(FileKind::candles, file.number));

  for (const auto& file : std::filesystem::directory_iterator(folder_)) {
    const std::string name = file.path().filename();
    const auto numbered = parse_file_name(name.ends_with(".draft") ? file.path().stem().string() : name);
    if (!numbered || keep.contains(name) || (numbered->kind == FileKind::journal && name >= next_segment))
      continue;
    std::filesystem::remove(file);
    reach(Step::file_removed);
  }
}

Holdings ShardStore::holdings() const {
  const std::scoped_lock lock(mutex_);
  return holdings_under_lock();
}

Holdings ShardStore::holdings_under_lock() const {
  const Progress& progress = state_.progress;
  Holdings held{folder_,       state_.inventory, journal_.segments(),    progress.position,
                progress.seqs, recent_,          progress.ledger.assets, {},
                warn_};
  for (const FeedAccount& feed : progress.ledger.feeds) held.feeds.push_back(feed.name);
  return held;
}

Progress ShardStore::progress() const {
  const std::scoped_lock lock(mutex_);
  return state_.progress;
}

Inventory ShardStore::inventory() const {
  const std::scoped_lock lock(mutex_);
  return state_.inventory;
}

Schema ShardStore::schema() const {
  const std::scoped_lock lock(mutex_);
  return state_.inventory.schema;
}

Position ShardStore::position() const {
  const std::scoped_lock lock(mutex_);
  return state_.progress.position;
}

Seqs ShardStore::seqs() const {
  const std::scoped_lock lock(mutex_);
  return state_.progress.seqs;
}

Position ShardStore::snapshot_end() const {
  const std::scoped_lock lock(mutex_);
  return state_.inventory.snapshots.empty() ? 0 : state_.inventory.snapshots.back().end;
}

std::uint64_t ShardStore::bytes() const {
  std::uint64_t total = 0;
  const auto add_up = [&](const auto& files) {
    for (const auto& file : files) total += file.bytes;
  };
  const Inventory listed = inventory();
  add_up(journal_.segments());
  add_up(listed.alerts);
  add_up(listed.candles);
  add_up(listed.snapshots);
  return total;
}

}  // namespace tapeline::store
