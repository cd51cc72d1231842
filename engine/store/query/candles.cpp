// Queries for candles. Any file may hold a change to any candle, so the files are read in the order of their
// earliest candles, and a candle is given once no unread file can hold a change to it. If that leaves too
// many rows waiting, the later ones are left for another pass.
#include <deque>
#include <numeric>

#include "engine/store/candle_changes.hpp"
#include "engine/store/query/candle_plan.hpp"
#include "engine/store/query/radix_sort.hpp"
#include "engine/store/query/shared.hpp"

namespace tapeline::store {
namespace {

struct ShardCandles {
  Holdings held;
  Selection selection;
  std::vector<StoredCandle> forming;
  std::uint64_t seq_before_forming = 0;
  std::vector<std::int64_t> asset_times_ns;
  std::vector<std::uint32_t> ranks;   // by asset: its place among all names
  std::vector<std::uint32_t> places;  // by series: its place in the plan
};

// Sources are numbered so that, within a shard, a later change has a higher number.
struct Source {
  enum class Kind { forming, file, recent };

  Kind kind;
  std::uint32_t shard_index;
  const ShardCandles* shard;
  std::int64_t earliest_ns;
  const TableFile* file = nullptr;
};

// Stands for a row, in the order of the answer.
struct Key {
  std::int64_t start_ns;  // of its candle in the answer
  std::uint32_t rank;     // of its asset
  std::uint32_t place;    // of its series
  std::uint32_t row;
  std::uint32_t source;

  bool has_candle_of(const Key& other) const {
    return rank == other.rank && start_ns == other.start_ns && place == other.place;
  }
};

class CandleQuery {
 public:
  CandleQuery(Shards shards, const Query& query)
      : times_(times_of(query)), plan_(plan_series(shards, query)) {
    for (const ShardAccess& shard : shards) add_shard(shard, query);
    rank_assets();
  }

  void run(Emit<Candle> emit) {
    // Growing in steps would touch twice the memory. What is not used is never touched.
    constexpr std::size_t usual_rows = 128 << 10;
    rows_.reserve(usual_rows);
    keys_.reserve(usual_rows);
    spare_keys_.reserve(usual_rows);
    for (const std::int64_t last_ns = times_.most; run_pass(emit) && times_.most < last_ns;)
      select_times({times_.most + 1, last_ns});
  }

 private:
  bool run_pass(Emit<Candle> emit) {
    constexpr std::size_t least_rows_per_sort = 4 << 10;
    constexpr std::size_t most_waiting_rows = 256 << 10;
    std::vector<std::uint32_t> order(sources_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::uint32_t source) { return sources_[source].earliest_ns; });
    for (auto next = order.begin(); next != order.end();) {
      const std::size_t enough = std::max(least_rows_per_sort, rows_.size() + rows_.size() / 2);
      while (next != order.end() && rows_.size() < enough) read(*next++);
      if (rows_.size() > most_waiting_rows)
        select_times({times_.least, std::clamp(median_time_ns(), times_.least, times_.most)});
      if (!emit_before(next != order.end() ? settled_before(sources_[*next].earliest_ns) : INT64_MAX, emit))
        return false;
    }
    return true;
  }

  void select_times(TimeRange times) {
    times_ = times;
    for (ShardCandles& shard : shards_) shard.selection.times = stored_times();
  }

  std::int64_t median_time_ns() const {
    std::vector<std::int64_t> times(rows_.size());
    std::ranges::transform(rows_, times.begin(), &StoredCandle::time_ns);
    const auto middle = times.begin() + std::ssize(times) / 2;
    std::ranges::nth_element(times, middle);
    return *middle;
  }

  void add_shard(const ShardAccess& access, const Query& query) {
    const Schema schema = access.store->schema();
    const std::vector<std::uint32_t> in_use = schema.series_of(schema.settings);
    ShardCandles& shard = shards_.emplace_back();
    shard.places.resize(schema.series.size());
    std::vector<std::uint32_t> selected;
    for (const PlannedSeries& series : plan_) {
      shard.places.at(in_use.at(series.index)) = static_cast<std::uint32_t>(selected.size());
      selected.push_back(in_use[series.index]);
    }
    // Before the holdings, so that a candle which closes meanwhile is not missed.
    shard.seq_before_forming = access.store->seqs().candles;
    read_forming(access, query, selected, shard);
    shard.held = access.holdings();
    shard.asset_times_ns.resize(std::max(shard.asset_times_ns.size(), shard.held.assets.size()));
    shard.selection = {stored_times(), shard.held.assets_named(query.assets), NumberSet(selected)};
    // With a full disk, the views may be ahead of the store.
    std::erase_if(shard.forming, [&](const StoredCandle& row) {
      return row.asset >= shard.held.assets.size() || !shard.selection.holds(row);
    });
    list_sources(shard, static_cast<std::uint32_t>(shards_.size() - 1));
  }

  void read_forming(const ShardAccess& access, const Query& query, const std::vector<std::uint32_t>& series,
                    ShardCandles& shard) {
    struct Found {
      std::uint32_t place;
      std::int64_t asset_time_ns;
      views::CandleParts parts;
    };
    std::vector<Found> all;
    collect_from_views(access, query, plan_.size(), all,
                       [&](const views::Views& views, std::uint32_t asset, std::vector<Found>& found) {
                         for (std::uint32_t place = 0; place < plan_.size(); ++place) {
                           const auto parts = views.candles().forming(asset, plan_[place].index);
                           found.push_back({place, views.candles().time_of(asset),
                                            parts.value_or(views::CandleParts{.key = {.asset = asset}})});
                         }
                       });
    for (const Found& found : all) {
      const views::CandleKey& key = found.parts.key;
      shard.asset_times_ns.resize(std::max<std::size_t>(shard.asset_times_ns.size(), key.asset + 1));
      shard.asset_times_ns[key.asset] = found.asset_time_ns;
      for_each_change({.time_ns = key.start_ns, .asset = key.asset, .series = series[found.place]},
                      found.parts, [&](const StoredCandle& change) { shard.forming.push_back(change); });
    }
  }

  // The last candle of a roll-up needs stored ones that start after the query's end.
  TimeRange stored_times() {
    TimeRange times = times_;
    for (const PlannedSeries& series : plan_) {
      const std::int64_t reach_ns = series.roll_up ? series.named.interval.nominal_ns() + day_ns : 0;
      if (!times_.empty()) times.add(std::min(times_.most, INT64_MAX - reach_ns) + reach_ns);
    }
    return times;
  }

  void list_sources(const ShardCandles& shard, std::uint32_t index) {
    const auto list = [&](Source::Kind kind, TimeRange times, const TableFile* file) {
      if (times.overlaps(shard.selection.times)) sources_.push_back({kind, index, &shard, times.least, file});
    };
    TimeRange forming;
    for (const StoredCandle& row : shard.forming) forming.add(row.time_ns);
    list(Source::Kind::forming, forming, nullptr);
    for (const TableFile& file : shard.held.inventory.candles) list(Source::Kind::file, file.times, &file);
    TimeRange recent;
    for (const auto& results : shard.held.recent) {
      for (const StoredCandle& row : results->candles) recent.add(row.time_ns);
    }
    list(Source::Kind::recent, recent, nullptr);
  }

  void rank_assets() {
    std::vector<std::pair<std::string_view, std::uint32_t*>> names;
    for (ShardCandles& shard : shards_) {
      shard.ranks.resize(shard.held.assets.size());
      for (std::uint32_t asset = 0; asset < shard.ranks.size(); ++asset) {
        if (shard.selection.assets.holds(asset))
          names.emplace_back(shard.held.assets[asset], &shard.ranks[asset]);
      }
    }
    std::ranges::sort(names);
    for (std::uint32_t rank = 0; rank < names.size(); ++rank) *names[rank].second = rank;
  }

  void read(std::uint32_t number) {
    const Source& source = sources_[number];
    const ShardCandles& shard = *source.shard;
    if (source.kind == Source::Kind::file) {
      read_table_file(shard.held.folder, *source.file, shard.selection, rows_);
    } else if (source.kind == Source::Kind::recent) {
      shard.held.read_recent(shard.selection, rows_);
    } else {
      rows_.insert(rows_.end(), shard.forming.begin(), shard.forming.end());
    }
    auto index = static_cast<std::uint32_t>(keys_.size());
    for (keys_.resize(rows_.size()); index < rows_.size(); ++index) {
      const StoredCandle& row = rows_[index];
      const std::uint32_t place = shard.places[row.series];
      keys_[index] = {plan_[place].start_of(row.time_ns), shard.ranks.at(row.asset), place, index, number};
    }
  }

  std::int64_t settled_before(std::int64_t unread_ns) {
    std::int64_t start_ns = unread_ns;
    for (PlannedSeries& series : plan_) start_ns = std::min(start_ns, series.start_of(unread_ns));
    return start_ns;
  }

  // Gives the candles that start before the time, and keeps the other rows for later.
  bool emit_before(std::int64_t end_ns, Emit<Candle> emit) {
    std::vector<Key> waiting;
    std::ranges::copy_if(keys_, std::back_inserter(waiting), [&](const Key& key) {
      return key.start_ns >= end_ns && times_.holds(key.start_ns);
    });
    std::erase_if(keys_,
                  [&](const Key& key) { return key.start_ns >= end_ns || !times_.holds(key.start_ns); });
    radix_sort(keys_, spare_keys_,
               [places = plan_.size()](const Key& key) { return key.rank * places + key.place; });
    radix_sort(keys_, spare_keys_, [](const Key& key) { return start_order(key.start_ns); });

    for (auto first = keys_.begin(), last = first; first != keys_.end(); first = last) {
      for (++last; last != keys_.end() && last->has_candle_of(*first);) ++last;
      if (keys_.end() - last > 8) prefetch_whole(rows_[last[8].row]);
      if (describe_candle({first, last}) && !emit(candle_)) return false;
    }

    for (std::uint32_t index = 0; index < waiting.size(); ++index)
      rows_[index] = rows_[std::exchange(waiting[index].row, index)];
    keys_.assign(waiting.begin(), waiting.end());
    rows_.resize(waiting.size());
    return true;
  }

  // From all the changes to the stored candles that it is made of. Returns false if nothing is left of it.
  bool describe_candle(std::span<Key> changes) {
    const auto order = [&](const Key& key) {
      return std::tuple(rows_[key.row].time_ns, key.source, key.row);
    };
    if (!std::ranges::is_sorted(changes, {}, order)) std::ranges::sort(changes, {}, order);
    views::CandleParts& part = part_;
    part.clear();
    whole_.clear();
    const StoredCandle* last = nullptr;
    bool is_forming = false;
    candle_.seq = candle_.revision = 0;
    for (const Key& key : changes) {
      const StoredCandle& change = rows_[key.row];
      const Source& source = sources_[key.source];
      if (last != nullptr && last->time_ns != change.time_ns) {
        whole_.merge(part);
        part.clear();
      } else if (is_forming && source.kind != Source::Kind::forming &&
                 change.seq <= source.shard->seq_before_forming) {
        continue;  // it has not closed since, so this is from an earlier time when its series was in use
      }
      is_forming = source.kind == Source::Kind::forming;
      apply_change(change, part);
      last = &change;
      candle_.seq = std::max(candle_.seq, change.seq);
      candle_.revision = std::max(candle_.revision, change.revision);
    }
    if (!whole_.empty()) whole_.merge(part);
    views::CandleParts& whole = whole_.empty() ? part : whole_;
    if (whole.empty()) return false;

    const Source& source = sources_[changes.back().source];
    const ShardCandles& shard = *source.shard;
    PlannedSeries& series = plan_[changes.back().place];
    whole.key.start_ns = changes.back().start_ns;
    views::describe(whole, candle_);
    name_candle(series.named, shard.held.assets[last->asset], candle_);
    candle_.shard = source.shard_index;
    candle_.closed = !is_forming;
    if (series.roll_up) {
      const std::int64_t end_ns = series.roll_up->bucket_of(last->time_ns).end_ns;
      candle_.closed = shard.asset_times_ns[last->asset] >= end_ns ||
                       (candle_.closed && series.parts->bucket_of(last->time_ns).end_ns >= end_ns);
      candle_.seq = candle_.revision = 0;
    }
    return true;
  }

  TimeRange times_;  // of this pass
  std::vector<PlannedSeries> plan_;
  std::deque<ShardCandles> shards_;
  std::vector<Source> sources_;
  std::vector<StoredCandle> rows_;
  std::vector<Key> keys_;  // one for each row
  std::vector<Key> spare_keys_;
  // Kept from one candle to the next, since making them afresh would take as long as all else.
  views::CandleParts part_;
  views::CandleParts whole_;
  Candle candle_;
};

}  // namespace

void find(Shards shards, const Query& query, Emit<Candle> emit) { CandleQuery(shards, query).run(emit); }

void read_history(const Holdings& held, std::uint32_t shard, std::uint64_t after, Emit<Candle> emit) {
  const std::vector<StoredCandle> changes = rows_after<StoredCandle>(held, after);
  Candle candle{.shard = shard, .closed = true};
  for (auto change = changes.begin(); change != changes.end();) {
    const StoredCandle& first = *change;
    views::CandleParts parts{.key = {.start_ns = first.time_ns}};
    for (; change != changes.end() && change->seq == first.seq; ++change) apply_change(*change, parts);
    views::describe(parts, candle);
    name_candle(held.inventory.schema.series.at(first.series), held.assets.at(first.asset), candle);
    candle.seq = first.seq;
    candle.revision = first.revision;
    if (!emit(candle)) return;
  }
}

}  // namespace tapeline::store
