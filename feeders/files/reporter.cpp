#include "feeders/files/reporter.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include <tapeline/error.hpp>

#include "feeders/files/input_file.hpp"
#include "ipc/system.hpp"

namespace tapeline::feeders {
namespace {

constexpr std::uint64_t most_notes = 20;
constexpr std::uint64_t most_bad_rows = 10;

// By identity, so that links and redirection are seen through.
bool would_overwrite(const std::string& output_path, const std::string& input_path) {
  struct stat output {};
  struct stat input {};
  if (::stat(output_path.c_str(), &output) != 0) return output_path == input_path;
  const int status =
      input_path == standard_input_path ? ::fstat(STDIN_FILENO, &input) : ::stat(input_path.c_str(), &input);
  return status == 0 && !S_ISCHR(output.st_mode) && input.st_dev == output.st_dev &&
         input.st_ino == output.st_ino;
}

bool have_same_shape(const Layout& left, const Layout& right) {
  return left.header == right.header && left.separator == right.separator &&
         left.most_cells == right.most_cells;
}

}  // namespace

Reporter::Reporter(const FileOptions& options) : options_(options) {
  if (options.rejects_path == standard_input_path)
    throw UsageError("--rejects needs the name of a file, not -");
  if (!options.rejects_path.empty()) open(options.rejects_path);
}

void Reporter::note(std::string_view message) {
  if (notes_++ < most_notes && options_.report) options_.report(message);
}

void Reporter::note(const Layout& input, std::string_view message) {
  note(fmt::format("{}: {}", input.name, message));
}

void Reporter::reject(const Layout& input, const Chunk& chunk, std::string_view row, std::string_view cause) {
  if (rejected_rows_++ < most_bad_rows && options_.report) {
    options_.report(fmt::format("{}:{}: {}", input.name, chunk.line_of(row), cause));
  }
  keep(input, row);
}

void Reporter::keep(const Layout& input, std::string_view row) {
  if (keeps_rows()) file_for(input).stream << row << '\n';
}

void Reporter::flush() {
  for (RejectsFile& file : files_) {
    if (!file.stream.flush()) throw_system_error(file.path + ": cannot write the rejected rows (--rejects)");
  }
}

Reporter::RejectsFile& Reporter::open(const std::string& path) {
  if (std::ranges::any_of(options_.paths,
                          [&](const std::string& input) { return would_overwrite(path, input); })) {
    throw UsageError(fmt::format("--rejects would overwrite {}, which is an input; name another file", path));
  }
  std::ofstream stream(path, std::ios::binary);
  if (!stream) throw_system_error(path + ": cannot create it for --rejects");
  return files_.emplace_back(RejectsFile{path, std::move(stream)});
}

Reporter::RejectsFile& Reporter::file_for(const Layout& input) {
  for (RejectsFile& file : files_) {
    if (file.first_input != nullptr && have_same_shape(*file.first_input, input)) return file;
  }
  if (files_.back().first_input != nullptr) {
    std::filesystem::path path = options_.rejects_path;
    path.replace_extension(fmt::format("{}{}", files_.size() + 1, path.extension().string()));
    note(input,
         fmt::format("its columns differ from the others', so its rejected rows are in {}", open(path).path));
  }
  RejectsFile& file = files_.back();
  file.first_input = &input;
  if (!input.header.empty()) file.stream << input.header << '\n';
  return file;
}

}  // namespace tapeline::feeders
