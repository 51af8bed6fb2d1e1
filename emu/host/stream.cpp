#include "emu/host/stream.hpp"

#include <utility>

namespace gcn::host {
namespace {

constexpr size_t kWidestFrontier = 1024;

}  // namespace

Stream::Stream(Scheduler& scheduler, bool is_in_order) : scheduler_(scheduler), is_in_order_(is_in_order) {
  scheduler_.expect_commands();
  scheduler_.count_independent_streams(independence());
}

Stream::~Stream() { scheduler_.count_independent_streams(-independence()); }

void Stream::append(CommandPointer command) {
  frontier_ = barrier_ = {std::move(command)};
  scheduler_.proceed();
}

CommandPointer Stream::submit(Work work, std::span<const CommandPointer> needed, Ordering ordering) {
  if (is_in_order_) ordering = {true, true};
  // One marker stands for them all, so that a stream which is never finished does not grow.
  if (frontier_.size() >= kWidestFrontier) frontier_ = {scheduler_.add({}, frontier_, {})};
  CommandPointer command =
      scheduler_.add(std::move(work), ordering.follows_all ? frontier_ : barrier_, needed);
  if (ordering.follows_all) frontier_.clear();
  frontier_.push_back(command);
  if (ordering.precedes_all) barrier_ = {command};
  scheduler_.proceed();
  return command;
}

}  // namespace gcn::host
