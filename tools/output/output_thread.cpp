#include "tools/output/output_thread.hpp"

#include "ipc/worker_thread.hpp"
#include "tools/output/console.hpp"

namespace tapeline::output {

OutputThread::~OutputThread() {
  if (!thread_.joinable()) return;
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void OutputThread::add(TextBuffer& piece) {
  {
    const Lock lock = wait_for_at_most(pieces_.size() - 1);
    Piece& added = piece_at(added_++);
    added.bytes.swap(piece);
    added.state = Piece::State::raw;
  }
  piece.clear();
  changed_.notify_one();
  if (!thread_.joinable()) thread_ = start_worker("tapeline-output", [this] { work(); });
}

void OutputThread::write_or_add(TextBuffer& piece) {
  Lock lock = wait_for_at_most(pieces_.size());
  const bool is_busy = added_ != written_;
  lock.unlock();
  if (piece.size() == 0) return;
  if (is_busy) return add(piece);
  write_results(for_caller_(piece.view()).view());
  piece.clear();
}

OutputThread::Lock OutputThread::wait_for_at_most(std::size_t unwritten) {
  Lock lock(mutex_);
  while (!error_ && added_ - written_ > unwritten) {
    if (!format_newest(lock)) changed_.wait(lock);
  }
  if (error_) std::rethrow_exception(error_);
  return lock;
}

bool OutputThread::format_newest(Lock& lock) {
  for (std::size_t number = added_; number-- != written_;) {
    Piece& piece = piece_at(number);
    if (piece.state != Piece::State::raw) continue;
    piece.state = Piece::State::taken;
    attempt(lock, [&] { piece.bytes.swap(for_caller_(piece.bytes.view())); });
    piece.state = Piece::State::text;
    changed_.notify_one();
    return true;
  }
  return false;
}

void OutputThread::attempt(Lock& lock, const std::function<void()>& step) {
  if (const std::exception_ptr error = run_unlocked(lock, step)) error_ = error;
}

void OutputThread::work() {
  Lock lock(mutex_);
  while (!error_ && !(stopping_ && added_ == written_)) {
    Piece& piece = piece_at(written_);
    if (added_ == written_ || piece.state == Piece::State::taken) {
      changed_.wait(lock);
      continue;
    }
    const bool is_raw = std::exchange(piece.state, Piece::State::taken) == Piece::State::raw;
    attempt(lock, [&] { write_results((is_raw ? for_thread_(piece.bytes.view()) : piece.bytes).view()); });
    ++written_;
    changed_.notify_one();
  }
}

}  // namespace tapeline::output
