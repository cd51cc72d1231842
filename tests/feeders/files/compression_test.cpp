#include "tests/feeders/files/reading.hpp"

namespace tapeline::testing {
namespace {

TEST_CASE("a compressed file reads as its text does, whatever its name") {
  const std::string format = GENERATE("gzip", "zip", "zstd", "xz", "bzip2");
  const std::string text = numbered_rows(20'000, 1);
  const std::string bytes = compress(format, {{"a.csv", text}});
  const Reading reading = read_text(bytes);
  CHECK(reading.records == read_text(text).records);
  CHECK(reading.progress.done == bytes.size());
  CHECK(reading.progress.total == bytes.size());
}

TEST_CASE("compressed files that were joined with cat are read to the end") {
  const std::string format = GENERATE("gzip", "zstd", "xz", "bzip2");
  CHECK(read_text(compress(format, {{"a", "time,price\n1,1\n"}}) + compress(format, {{"b", "2,2\n"}}))
            .records.size() == 2);
}

TEST_CASE("a truncated file is an error, not a short read") {
  const std::string format = GENERATE("gzip", "zip", "zstd", "xz", "bzip2");
  const std::string bytes = compress(format, {{"a.csv", numbered_rows(20'000, 1)}});
  const std::size_t tail = format == "zip" ? 200 : 1;  // a zip ends with an index, which is not needed
  for (const std::size_t size : {std::size_t{14}, bytes.size() / 2, bytes.size() - tail}) {
    CAPTURE(format, size);
    CHECK_THROWS_WITH(read_text(bytes.substr(0, size)), ContainsSubstring("truncated or corrupt"));
  }
}

TEST_CASE("a wrong checksum is an error") {
  const std::string format = GENERATE("gzip", "zip");
  std::string bytes = compress(format, {{"a.csv", numbered_rows(100, 1)}});
  bytes[format == "gzip" ? bytes.size() - 8 : bytes.rfind("PK\x07\x08") + 4] ^= 1;
  CHECK_THROWS_WITH(read_text(bytes), ContainsSubstring("truncated or corrupt"));
}

TEST_CASE("gzip members are read wherever a read ends in their headers and trailers") {
  // With an extra field, as bgzip writes, a name and a comment.
  const auto member = [](const std::string& text, std::size_t extra_bytes) {
    const std::string plain = compress("gzip", {{"a", text}});
    REQUIRE(plain[3] == 0);
    return plain.substr(0, 3) + '\x1C' + plain.substr(4, 6) + static_cast<char>(extra_bytes % 256) +
           static_cast<char>(extra_bytes / 256) + std::string(extra_bytes, 'x') +
           std::string("name\0comment\0", 13) + plain.substr(10);
  };
  const std::string first = "time,asset,price\n1700000001,X,1\n";
  const std::string second = "1700000002,X,2\n";
  const auto expected = read_text(first + second).records;
  constexpr std::size_t first_read_bytes = 4096;
  for (std::size_t extra_bytes = first_read_bytes - 160; extra_bytes < first_read_bytes; ++extra_bytes) {
    CAPTURE(extra_bytes);
    CHECK(read_text(member(first, extra_bytes) + member("", 0) + member(second, 6)).records == expected);
  }
}

TEST_CASE("a zip holds one file, not counting what macOS adds") {
  const std::string text = "time,price\n1,1\n";
  CHECK(read_text(compress("zip", {{"d/", ""}, {"d/a.csv", text}, {"__MACOSX/d/._a.csv", "x"}}))
            .records.size() == 1);
  CHECK_THROWS_WITH(read_text(compress("zip", {{"a.csv", text}, {"b.csv", text}})),
                    ContainsSubstring("more than one file"));
  CHECK_THROWS_WITH(read_text(compress("zip", {{"[Content_Types].xml", "<x/>"}})),
                    ContainsSubstring("save it as CSV"));
}

TEST_CASE("a format that is not read is named") {
  std::string tar(1024, '\0');
  tar.replace(0, 5, "a.csv").replace(257, 5, "ustar");
  CHECK_THROWS_WITH(read_text(tar), ContainsSubstring("is a tar archive"));
  CHECK_THROWS_WITH(read_text(compress("gzip", {{"a.tar", tar}})), ContainsSubstring("is a tar archive"));
  CHECK_THROWS_WITH(read_text("7z\xBC\xAF\x27\x1C"), ContainsSubstring("is a 7z archive"));
}

}  // namespace
}  // namespace tapeline::testing
