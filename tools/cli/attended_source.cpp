#include "tools/cli/attended_source.hpp"

#include "tools/output/console.hpp"
#include "tools/output/values.hpp"

namespace tapeline::cli {

AttendedSource::~AttendedSource() { output::hide_progress(); }

feeders::Batch AttendedSource::next() {
  if (hooks_.before_read && records_ != 0) hooks_.before_read();
  if (const auto now = Clock::now(); now >= next_drawing_) {
    next_drawing_ = now + std::chrono::milliseconds(100);
    const auto [done, total] = progress();
    const double rate = static_cast<double>(records_) / std::chrono::duration<double>(now - start_).count();
    output::show_progress(total != 0 ? static_cast<double>(done) / static_cast<double>(total) : -1,
                          fmt::format("{}, {} a second", output::counted(records_, "record"),
                                      output::with_commas(static_cast<std::uint64_t>(rate))));
  }
  const feeders::Batch batch = source_->next();
  if (hooks_.after_first_read && records_ == 0) hooks_.after_first_read(batch);
  records_ += batch.size();
  return batch;
}

}  // namespace tapeline::cli
