// One shard's folder: its journal, tables, snapshots and manifest.
//
// The journal alone must be kept up to date, since all else follows from it. Results wait in memory until
// there are enough to compress well. One thread at a time may add, one may commit, and any may look.
#pragma once

#include <mutex>

#include <absl/functional/function_ref.h>

#include "engine/store/holdings.hpp"

namespace tapeline::store {

class ShardStore {
 public:
  // It changes no file, so it is also for reading beside a running engine.
  ShardStore(Path folder, Warn warn);

  // Call it before anything is written.
  void prepare_for_writing();

  struct Span {
    const LogBlock* entry;
    views::Rows rows;
  };
  // The next rows of the journal, and what came of them. Without rows, results of earlier ones.
  void add(std::span<const Span> spans, Results results);

  // How full the memory for results is: at 1, they are worth a commit.
  double backlog() const;

  // Writes the recent results to the tables, lets `amend` change the inventory, replaces the manifest, and
  // removes the files that it does not list.
  void commit(absl::FunctionRef<void(Inventory&)> amend = [](Inventory&) {});
  // For changes that count only together: these two leave the manifest for a later commit().
  void write_tables();
  void change_settings(const views::Settings& settings);

  Holdings holdings() const;
  Progress progress() const;
  Inventory inventory() const;
  Schema schema() const;
  Position position() const;
  Seqs seqs() const;
  Position snapshot_end() const;  // of the newest, or 0
  std::uint64_t bytes() const;

  Journal& journal() { return journal_; }
  const Journal& journal() const { return journal_; }
  const Path& folder() const { return folder_; }
  const Warn& warn() const { return warn_; }

 private:
  Holdings holdings_under_lock() const;
  void adopt(Inventory inventory, const RecentResults& written);
  void remove_unlisted_files();

  Path folder_;
  Warn warn_;
  Manifest state_;  // as it stands in memory; the journal has the segments
  Journal journal_;

  mutable std::mutex mutex_;
  RecentResults recent_;
  std::size_t recent_alerts_ = 0;
  std::size_t recent_candles_ = 0;
};

}  // namespace tapeline::store
