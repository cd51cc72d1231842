#include "tools/jobs/attended_source.hpp"

#include "tools/output/console.hpp"
#include "tools/output/values.hpp"

namespace tapeline::jobs {

AttendedSource::~AttendedSource() { output::hide_progress(); }

feeders::Batch AttendedSource::next() {
  if (records_ != 0) attendant_.take_turn();
  if (const auto now = Clock::now(); attendant_.sees_progress && now >= next_drawing_) {
    next_drawing_ = now + std::chrono::milliseconds(100);
    const auto [done, total] = progress();
    const double rate = static_cast<double>(records_) / std::chrono::duration<double>(now - start_).count();
    output::show_progress(total != 0 ? static_cast<double>(done) / static_cast<double>(total) : -1,
                          fmt::format("{}, {} a second", output::counted(records_, "record"),
                                      output::with_commas(static_cast<std::uint64_t>(rate))));
  }
  const feeders::Batch batch = source_->next();
  if (after_first_read_ && records_ == 0) after_first_read_(batch);
  records_ += batch.size();
  return batch;
}

}  // namespace tapeline::jobs
