#include "engine/store/table_file.hpp"

#include "engine/store/columns/result_columns.hpp"
#include "engine/store/sort_keys.hpp"
#include "ipc/cache.hpp"
#include "ipc/time_units.hpp"

namespace tapeline::store {
namespace {

// Few, so that a query for one asset decodes little else.
constexpr std::size_t rows_per_frame = 256;
static_assert(rows_per_frame <= max_frame_results);

struct IndexEntry {
  std::uint32_t bytes = 0;
  Range<std::uint32_t> series;
  Range<std::uint32_t> assets;
  TimeRange times;

  static auto fields(auto& self) { return std::tie(self.bytes, self.series, self.assets, self.times); }
};

std::uint32_t series_of(const StoredAlert& /*row*/) { return 0; }
std::uint32_t series_of(const StoredCandle& row) { return row.series; }

SortKey key_of(const StoredAlert& row, std::size_t index) { return sort_key(row.asset, 0, index); }

// Candles start on whole seconds. The order only serves the compression, so these bits are enough.
SortKey key_of(const StoredCandle& row, std::size_t index) {
  return sort_key(std::uint64_t{row.series} << 32 | row.asset,
                  static_cast<std::uint32_t>(row.time_ns / second_ns), index);
}

template <class Row>
IndexEntry add_group(const std::vector<Row>& group, ArchiveWriter& out) {
  const std::size_t start = out.bytes.size();
  add_frame(out, [&](ArchiveWriter& body) { encode_results(group, body); });
  IndexEntry entry{static_cast<std::uint32_t>(out.bytes.size() - start)};
  for (const Row& row : group) {
    entry.series.add(series_of(row));
    entry.assets.add(row.asset);
    entry.times.add(row.time_ns);
  }
  return entry;
}

// Each asset's rows are together, so it is looked up once for all of them.
template <class Row>
void append_selected(std::vector<Row>& group, const Selection& selection, std::vector<Row>& rows) {
  const auto is_in_time = [&](const Row& row) { return selection.times.holds(row.time_ns); };
  for (auto first = group.begin(), last = first; first != group.end(); first = last) {
    last = std::find_if(first, group.end(), [&](const Row& row) {
      return row.asset != first->asset || series_of(row) != series_of(*first) ||
             is_in_time(row) != is_in_time(*first);
    });
    if (selection.holds(*first))
      rows.insert(rows.end(), std::make_move_iterator(first), std::make_move_iterator(last));
  }
}

}  // namespace

template <class Row>
TableFile write_table_file(const Path& folder, std::uint64_t number, std::span<const Row* const> rows) {
  TableFile file{.number = number, .rows = rows.size()};
  std::vector<SortKey> keys;
  keys.reserve(rows.size());
  for (const Row* row : rows) {
    keys.push_back(key_of(*row, keys.size()));
    file.last_seq = std::max(file.last_seq, row->seq);
    file.times.add(row->time_ns);
  }
  sort_keys(keys);

  std::vector<IndexEntry> index;
  ArchiveWriter groups;
  std::vector<Row> group;
  for (const SortKey& key : keys) {
    if (&keys.back() - &key > 16) prefetch_whole(*rows[index_of((&key)[16])]);
    group.push_back(*rows[index_of(key)]);
    if (group.size() == rows_per_frame || &key == &keys.back()) {
      index.push_back(add_group(group, groups));
      group.clear();
    }
  }

  FrameWriter writer(folder / file_name(table_kind<Row>, number), table_kind<Row>);
  writer.append(frame_of(index));
  writer.append(groups.bytes);
  writer.publish();
  file.bytes = writer.size();
  return file;
}

template <class Row>
void read_table_file(const Path& folder, const TableFile& file, const Selection& selection,
                     std::vector<Row>& rows) {
  if (!selection.times.overlaps(file.times)) return;
  FrameReader reader(folder / file_name(table_kind<Row>, file.number), table_kind<Row>, file.handle);
  std::vector<Row> group;
  for (const IndexEntry& entry : reader.read<std::vector<IndexEntry>>()) {
    if (selection.series.overlaps(entry.series) && selection.assets.overlaps(entry.assets) &&
        selection.times.overlaps(entry.times)) {
      group.clear();
      reader.read([&](std::string_view body) {
        decode_results(body, group);
        for (const Row& row : group) require(file.times.holds(row.time_ns), "a time is out of range");
      });
      append_selected(group, selection, rows);
    } else {
      reader.seek(reader.offset() + entry.bytes);
    }
  }
}

template TableFile write_table_file(const Path&, std::uint64_t, std::span<const StoredAlert* const>);
template TableFile write_table_file(const Path&, std::uint64_t, std::span<const StoredCandle* const>);
template void read_table_file(const Path&, const TableFile&, const Selection&, std::vector<StoredAlert>&);
template void read_table_file(const Path&, const TableFile&, const Selection&, std::vector<StoredCandle>&);

}  // namespace tapeline::store
