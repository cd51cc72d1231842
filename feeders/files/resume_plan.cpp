#include "feeders/files/resume_plan.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include <fmt/core.h>

#include <tapeline/error.hpp>

namespace tapeline::feeders {
namespace {

using Kind = Resumption::Kind;
using Match = Prefix::Match;

// Enough to notice a file whose first rows were bad, and have been corrected.
constexpr std::size_t opening_records = 4;

struct File {
  Input* input;
  std::vector<std::uint64_t> opening;  // the digests of its first records

  const std::string& name() const { return input->layout().name; }
  bool holds_bars() const { return input->layout().holds_bars; }
};

std::vector<std::uint64_t> opening_of(Input& input) {
  std::vector<std::uint64_t> digests;
  input.scan([&](const ParsedChunk& parsed) {
    digests.insert(digests.end(), parsed.digests.begin(), parsed.digests.end());
    return digests.size() < opening_records;
  });
  return {digests.data(), digests.data() + std::min(digests.size(), opening_records)};
}

// A file, held against some positions.
struct Comparison {
  struct Finding {
    Match match = Match::none;
    Prefix prefix;
  };
  std::vector<Finding> findings;  // for each position

  // Of all that was read.
  std::uint64_t records = 0;
  std::uint64_t bad_rows = 0;
  std::uint64_t last_position = 0;
};

// Reads until it is past every position, or else to the end.
Comparison compare(Input& input, std::span<const std::uint64_t> positions) {
  Comparison result;
  result.findings.resize(positions.size());
  std::multimap<std::uint64_t, std::size_t> by_count;
  for (std::size_t index = 0; index < positions.size(); ++index) {
    by_count.emplace(Prefix::count_at(positions[index]), index);
  }
  auto next = by_count.upper_bound(0);
  Prefix prefix;
  input.scan([&](const ParsedChunk& parsed) {
    for (std::size_t index = 0; index < parsed.size(); ++index) {
      prefix.add(parsed.digests[index]);
      for (; next != by_count.end() && next->first == prefix.count(); ++next) {
        result.findings[next->second] = {prefix.match(positions[next->second], parsed.time_ns(index)),
                                         prefix};
      }
    }
    if (parsed.size() != 0) result.last_position = input.position_after(prefix, parsed);
    result.bad_rows += parsed.bad_rows.size();
    return by_count.empty() || prefix.count() <= by_count.rbegin()->first;
  });
  result.records = prefix.count();
  return result;
}

[[noreturn]] void refuse(const File& file, std::string_view cause) {
  throw Error(fmt::format(
      "{}: {}, so it cannot be resumed. Put the new or corrected rows in a file of their own (--rejects "
      "keeps "
      "bad rows for that), or give --again to feed all of it, which counts the other trades twice",
      file.name(), cause));
}

// Plans for the files that have one first record, and so one chain of keys.
class ChainPlanner {
 public:
  ChainPlanner(std::uint64_t first_digest, const FileOptions& options, std::vector<Resumption>& resumptions)
      : first_digest_(first_digest), options_(options), resumptions_(resumptions) {
    while (const std::uint64_t position = options.resume_position(source_key(first_digest, fed_.size()))) {
      fed_.push_back(position - 1);
    }
    users_.resize(fed_.size());
  }

  void plan(std::vector<File>& files) {
    if (files.size() > 1) drop_repeats(files);
    for (const File& file : files) {
      if (options_.again || !try_resume(file)) start_anew(file);
    }
  }

 private:
  // Leaves out each file that is the start, or the whole, of another.
  void drop_repeats(std::vector<File>& files) {
    std::vector<std::uint64_t> ends;
    ends.reserve(files.size());
    for (const File& file : files) ends.push_back(compare(*file.input, {}).last_position);
    std::vector<std::size_t> longest_first(files.size());
    std::iota(longest_first.begin(), longest_first.end(), 0);
    std::ranges::stable_sort(longest_first, std::greater(),
                             [&](std::size_t index) { return Prefix::count_at(ends[index]); });

    for (auto holder = longest_first.begin(); holder + 1 != longest_first.end(); ++holder) {
      if (files[*holder].input == nullptr) continue;
      const Comparison held = compare(*files[*holder].input, ends);
      for (const std::size_t index : std::span(holder + 1, longest_first.end())) {
        const auto& [match, prefix] = held.findings[index];
        const bool is_held = match == Match::all || (match != Match::none && prefix.count() < held.records);
        if (!is_held || files[index].input == nullptr) continue;
        resumptions_.push_back({.kind = Kind::repeated,
                                .name = files[index].name(),
                                .skipped_records = prefix.count(),
                                .held_by = files[*holder].name()});
        std::exchange(files[index].input, nullptr)->leave_out();
      }
    }
    std::erase_if(files, [](const File& file) { return file.input == nullptr; });
  }

  // The latest link that fits wins, so that an interrupted --again goes on.
  bool try_resume(const File& file) {
    if (fed_.empty()) return false;
    const Comparison comparison = compare(*file.input, fed_);
    for (std::size_t link = fed_.size(); link-- > 0;) {
      const auto& [match, prefix] = comparison.findings[link];
      if (match == Match::none || users_[link] != nullptr) continue;
      users_[link] = &file;
      const bool is_complete = prefix.count() == comparison.records;
      if (is_complete) {
        if (comparison.bad_rows != 0) file.input->keep_bad_rows();
        file.input->leave_out();
      } else {
        file.input->resume(source_key(first_digest_, link), prefix);
      }
      resumptions_.push_back({.kind = is_complete ? Kind::complete : Kind::partial,
                              .name = file.name(),
                              .skipped_records = prefix.count(),
                              .skipped_bad_rows = is_complete ? comparison.bad_rows : 0,
                              .last_was_cut = match == Match::all_but_last});
      return true;
    }
    return false;
  }

  void start_anew(const File& file) {
    if (!options_.again) {
      if (!file.holds_bars()) refuse_if_overlapping(file);
      if (!fed_.empty()) resumptions_.push_back({.kind = Kind::revised, .name = file.name()});
    }
    file.input->resume(source_key(first_digest_, users_.size()), {});
    users_.push_back(&file);
  }

  void refuse_if_overlapping(const File& file) const {
    if (!users_.empty() && users_.back() != nullptr) {
      refuse(file, fmt::format("it starts like {} and then differs", users_.back()->name()));
    }
    if (!fed_.empty()) {
      refuse(file,
             fmt::format("it starts like a file that was fed up to record {}, but differs or ends by then",
                         Prefix::count_at(fed_.back())));
    }
    for (std::size_t index = 1; index < file.opening.size(); ++index) {
      if (options_.resume_position(source_key(file.opening[index], 0)) == 0) continue;
      refuse(file, fmt::format("its record {} was the first of a file that was fed before", index + 1));
    }
  }

  std::uint64_t first_digest_;
  const FileOptions& options_;
  std::vector<Resumption>& resumptions_;
  std::vector<std::uint64_t> fed_;  // the last position under each key that the engine knows
  std::vector<const File*> users_;  // of each key, in this command
};

}  // namespace

std::vector<Resumption> plan_resumption(std::deque<Input>& inputs, const FileOptions& options) {
  std::vector<std::vector<File>> chains;  // in the order of the command
  std::map<std::uint64_t, std::size_t> chain_of;
  for (Input& input : inputs) {
    if (!input.layout().has_positions) continue;
    File file{&input, opening_of(input)};
    if (file.opening.empty()) continue;
    const auto [found, is_new] = chain_of.emplace(file.opening.front(), chains.size());
    if (is_new) chains.emplace_back();
    chains[found->second].push_back(std::move(file));
  }

  std::vector<Resumption> resumptions;
  for (std::vector<File>& files : chains) {
    ChainPlanner(files.front().opening.front(), options, resumptions).plan(files);
  }
  return resumptions;
}

}  // namespace tapeline::feeders
