#include "feeders/files/merge.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace tapeline::feeders {
namespace {

constexpr std::size_t full_batch = 4096;
constexpr std::size_t worth_own_batch = 256;

}  // namespace

Merge::Merge(std::deque<Input>& inputs, AssetNames& names) : inputs_(inputs), names_(names) {
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    heads_.push({inputs[input].layout().first_time_ns, input});
  }
}

Batch Merge::next() {
  runs_.clear();
  stretches_.clear();
  trades_.clear();
  bars_.clear();
  if (used_up_) advance(*std::exchange(used_up_, std::nullopt));

  while (!heads_.empty() && !used_up_ && trades_.size() + bars_.size() < full_batch) {
    const std::size_t index = heads_.top().input;
    Input& input = inputs_[index];
    if (input.layout().holds_bars ? !trades_.empty() : !bars_.empty()) break;
    heads_.pop();
    if (input.remaining() == 0) {  // not opened yet
      advance(index);
      continue;
    }

    runs_.push_back({trades_.size() + bars_.size(), index, input.position()});
    const Batch run = input.take(count_before_others(index), names_);
    if (stretches_.empty() || stretches_.back().key != input.key()) stretches_.push_back({input.key()});
    stretches_.back().size += run.size();
    if (input.remaining() == 0) {
      used_up_ = index;
    } else {
      heads_.push({input.time_ns(0), index});
    }
    if (runs_.size() == 1 && (used_up_ || run.size() >= worth_own_batch))
      return {run.trades, run.bars, stretches_};
    trades_.insert(trades_.end(), run.trades.begin(), run.trades.end());
    bars_.insert(bars_.end(), run.bars.begin(), run.bars.end());
  }
  return {trades_, bars_, stretches_};
}

void Merge::reject(std::size_t index, Outcome cause) {
  const Run& run = *std::prev(std::ranges::upper_bound(runs_, index, {}, &Run::first_index));
  inputs_[run.input].reject(run.first_position + index - run.first_index, cause);
}

void Merge::advance(std::size_t input) {
  if (inputs_[input].advance(names_)) heads_.push({inputs_[input].time_ns(0), input});
}

std::size_t Merge::count_before_others(std::size_t input) const {
  const Input& records = inputs_[input];
  if (heads_.empty()) return records.remaining();
  std::size_t count = 1;
  while (count < records.remaining() && heads_.top() > Head{records.time_ns(count), input}) ++count;
  return count;
}

}  // namespace tapeline::feeders
