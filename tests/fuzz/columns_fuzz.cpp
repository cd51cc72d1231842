// The first byte picks the decoder. It must throw Malformed, or give rows that can be encoded again.
#include <cstdlib>

#include "engine/store/columns/block_columns.hpp"
#include "engine/store/columns/result_columns.hpp"
#include "tests/engine/store/columns/row_bytes.hpp"

namespace tapeline::store {
namespace {

void decode_journal_frame(std::string_view bytes) {
  decode_blocks(bytes, 0, [](LogBlock& log) {
    if (!testing::is_within_limits(log)) std::abort();
    ArchiveWriter out;
    encode_blocks(std::array{&log}, out);
  });
}

template <class Row>
void decode_table_frame(std::string_view bytes) {
  std::vector<Row> rows;
  decode_results(bytes, rows);
  ArchiveWriter out;
  encode_results(rows, out);
  std::vector<Row> again;
  try {
    decode_results(out.bytes, again);
  } catch (const Malformed&) {
    std::abort();
  }
  if (testing::row_bytes(again) != testing::row_bytes(rows)) std::abort();
}

constexpr std::array decoders{decode_journal_frame, decode_table_frame<StoredAlert>,
                              decode_table_frame<StoredCandle>};

}  // namespace
}  // namespace tapeline::store

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using tapeline::store::decoders;
  try {
    if (size > 0) decoders.at(data[0] % decoders.size())({reinterpret_cast<const char*>(data + 1), size - 1});
  } catch (const tapeline::Malformed&) {
    return 0;
  }
  return 0;
}
