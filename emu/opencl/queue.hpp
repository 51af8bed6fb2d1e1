// Command queues. The driver has no thread of its own: a command runs inside the call that makes it ready,
// which is the one that enqueues it unless it waits for a user event.
#pragma once

#include <functional>
#include <list>
#include <memory>

#include "emu/opencl/event.hpp"

namespace gcn::opencl {

struct QueuedCommand {
  std::shared_ptr<Event> event;
  EventList waits;
  /// What it throws fails the event. Empty for a command that only orders others.
  std::function<void()> action;
};

class Queue : public Object<Queue, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
 public:
  static constexpr cl_command_queue_properties kProperties =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  Queue(std::shared_ptr<Context> context, cl_command_queue_properties properties)
      : context_(std::move(context)), properties_(properties) {}

  const std::shared_ptr<Context>& context() const { return context_; }
  cl_command_queue_properties properties() const { return properties_; }
  bool has(cl_command_queue_properties property) const { return (properties_ & property) != 0; }

  void add(QueuedCommand command);
  void finish();
  /// Of all queues.
  static void run_ready_commands();

 private:
  bool run_one_command();

  std::shared_ptr<Context> context_;
  cl_command_queue_properties properties_;
  std::list<QueuedCommand> pending_;
};

/// The parameters that all clEnqueue* calls have, checked.
class Submission {
 public:
  Submission(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event_out);

  const std::shared_ptr<Context>& context() const { return queue_->context(); }
  void submit(cl_command_type type, std::function<void()> action, cl_bool blocking = CL_FALSE) const;

 private:
  std::shared_ptr<Queue> queue_;
  EventList waits_;
  cl_event* event_out_;
};

}  // namespace gcn::opencl
