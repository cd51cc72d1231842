#include "feeders/files/file_source.hpp"

#include <sys/resource.h>

#include <deque>
#include <optional>

#include "feeders/files/input.hpp"
#include "feeders/files/input_file.hpp"
#include "feeders/files/merge.hpp"
#include "feeders/files/resume_plan.hpp"

namespace tapeline::feeders {
namespace {

// Files that overlap in time are open together, and the usual soft limit is 1,024.
void allow_open_files(std::size_t count) {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0 || count < limit.rlim_cur / 2) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);  // if it fails, opening a file says so
}

const FileOptions& with_readable_paths(const FileOptions& options) {
  for (const std::string& path : options.paths) check_readable(path);
  return options;
}

}  // namespace

struct FileSource::State {
  explicit State(FileOptions options) : settings(std::move(options)) {}

  Settings settings;
  Reporter reporter{with_readable_paths(settings.options)};  // a wrong path leaves the rejects file alone
  ChunkPipeline pipeline{settings.options.paths.size()};
  AssetNames names;
  std::deque<Input> inputs;
  std::vector<Resumption> resumptions;
  std::optional<Merge> merge;
};

FileSource::FileSource(FileOptions options) : state_(std::make_unique<State>(std::move(options))) {}

FileSource::~FileSource() = default;

Batch FileSource::next() {
  State& state = *state_;
  if (!state.merge) {
    const std::vector<std::string>& paths = state.settings.options.paths;
    allow_open_files(paths.size());
    while (state.inputs.size() < paths.size()) {
      state.inputs.emplace_back(paths[state.inputs.size()], state.settings, state.pipeline, state.reporter);
    }
    state.resumptions = plan_resumption(state.inputs, state.settings.options);
    state.merge.emplace(state.inputs, state.names);
  }
  state.reporter.flush();
  return state.merge->next();
}

std::string_view FileSource::asset_name(std::uint32_t index) const { return state_->names.name(index); }

void FileSource::reject(std::size_t index, Outcome cause) { state_->merge->reject(index, cause); }

Progress FileSource::progress() const {
  Progress sum;
  bool is_known = true;
  for (const Input& input : state_->inputs) {
    sum.done += input.progress().done;
    sum.total += input.progress().total;
    is_known = is_known && !input.is_pipe();
  }
  return {sum.done, is_known ? sum.total : 0};
}

FileContents FileSource::contents() const {
  FileContents contents;
  for (const Input& input : state_->inputs) {
    const Layout& layout = input.layout();
    const bool has_price = layout.supplies[Field::price];
    const bool has_amount = layout.supplies[Field::amount];
    contents.prices |= has_price || layout.holds_bars;
    contents.amounts |= has_amount;
    contents.bars |= layout.holds_bars;
    contents.trades |= !layout.holds_bars && (has_price || has_amount);
  }
  return contents;
}

const std::vector<Resumption>& FileSource::resumptions() const { return state_->resumptions; }

std::uint64_t FileSource::rejected_rows() const { return state_->reporter.rejected_rows(); }

std::uint64_t FileSource::skipped_messages() const {
  std::uint64_t sum = 0;
  for (const Input& input : state_->inputs) sum += input.skipped_messages();
  return sum;
}

}  // namespace tapeline::feeders
