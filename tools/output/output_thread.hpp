// Formats and writes pieces of output in order, on a thread of its own. Rather than wait for it, the caller
// formats the newest pieces, so both stay busy whichever part of the work is the larger.
#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "tools/output/text_buffer.hpp"

namespace tapeline::output {

class OutputThread {
 public:
  // Returns a piece's text, in a buffer of its own that may be swapped for another.
  using Formatter = std::function<TextBuffer&(std::string_view piece)>;

  OutputThread(Formatter for_caller, Formatter for_thread)
      : for_caller_(std::move(for_caller)), for_thread_(std::move(for_thread)) {}
  OutputThread(const OutputThread&) = delete;
  OutputThread& operator=(const OutputThread&) = delete;
  // Lets it write what it has been given.
  ~OutputThread();

  // These throw what an earlier write threw. The first two leave the buffer empty.
  void add(TextBuffer& piece);
  // For a small piece. It is written here and now if nothing is ahead of it, which saves waking the thread.
  void write_or_add(TextBuffer& piece);
  void finish() { wait_for_at_most(0); }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Piece {
    enum class State { raw, taken, text };

    TextBuffer bytes;
    State state = State::raw;
  };

  Piece& piece_at(std::size_t number) { return pieces_[number % pieces_.size()]; }
  Lock wait_for_at_most(std::size_t unwritten);
  bool format_newest(Lock& lock);
  void attempt(Lock& lock, const std::function<void()>& step);
  void work();

  const Formatter for_caller_;
  const Formatter for_thread_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::array<Piece, 24> pieces_;  // enough for the thread while a query decodes its next file
  std::size_t added_ = 0;
  std::size_t written_ = 0;
  bool stopping_ = false;
  std::exception_ptr error_;
  std::thread thread_;  // starts with the first piece
};

}  // namespace tapeline::output
