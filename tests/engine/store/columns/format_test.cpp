// A change made to both the encoder and the decoder passes every round trip, and still breaks old files.
#include <fstream>
#include <iterator>

#include <boost/crc.hpp>

#include "engine/store/columns/block_columns.hpp"
#include "engine/store/columns/result_columns.hpp"
#include "tests/engine/store/columns/row_bytes.hpp"
#include "tests/support/catch.hpp"

namespace tapeline::testing {
namespace {

// The fuzzer's seeds, less the byte that picks its decoder.
std::string old_frame(const std::string& name) {
  std::ifstream file(TAPELINE_OLD_FRAMES "/" + name, std::ios::binary);
  return std::string(std::istreambuf_iterator<char>(file), {}).substr(1);
}

std::uint32_t checksum(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

std::uint32_t checksum_of_blocks(const std::string& name) {
  std::vector<std::string> rows;
  store::decode_blocks(old_frame(name), 0, [&](store::LogBlock& log) { append_row_bytes(log, rows); });
  return checksum(to_bytes(rows));
}

template <class Row>
std::uint32_t checksum_of_results(const std::string& name) {
  std::vector<Row> rows;
  store::decode_results(old_frame(name), rows);
  return checksum(row_bytes(rows));
}

TEST_CASE("Frames written earlier give the same rows") {
  CHECK(checksum_of_blocks("trades") == 0x4CBEB6DFU);
  CHECK(checksum_of_blocks("every_entry") == 0x8AA323E6U);
  CHECK(checksum_of_results<store::StoredAlert>("alerts") == 0xF292FF04U);
  CHECK(checksum_of_results<store::StoredCandle>("candles") == 0xA2BACB6BU);
  CHECK(checksum_of_results<store::StoredCandle>("odd_candles") == 0x470E8BD5U);
}

}  // namespace
}  // namespace tapeline::testing
