// Tells the user about the input, and keeps the rejected rows.
#pragma once

#include <cstdint>
#include <fstream>
#include <list>
#include <string>
#include <string_view>

#include "feeders/files/chunk.hpp"
#include "feeders/files/layout.hpp"

namespace tapeline::feeders {

class Reporter {
 public:
  // Empties the file of rejects, so that none from an earlier run stay in it.
  explicit Reporter(const FileOptions& options);

  void note(std::string_view message);
  void note(const Layout& input, std::string_view message);
  void reject(const Layout& input, const Chunk& chunk, std::string_view row, std::string_view cause);
  // For a row that is not to be reported or counted.
  void keep(const Layout& input, std::string_view row);
  bool keeps_rows() const { return !files_.empty(); }

  // Throws Error if the rejected rows could not be written.
  void flush();

  std::uint64_t rejected_rows() const { return rejected_rows_; }

 private:
  // Rows can be read again only under their own header, so each kind of input has a file.
  struct RejectsFile {
    std::string path;
    std::ofstream stream;
    const Layout* first_input = nullptr;
  };

  RejectsFile& open(const std::string& path);
  RejectsFile& file_for(const Layout& input);

  const FileOptions& options_;
  std::list<RejectsFile> files_;
  std::uint64_t notes_ = 0;
  std::uint64_t rejected_rows_ = 0;
};

}  // namespace tapeline::feeders
