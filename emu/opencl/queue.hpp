#pragma once

#include <functional>
#include <memory>

#include "emu/host/stream.hpp"
#include "emu/opencl/event.hpp"

namespace gcn::opencl {

host::Scheduler& scheduler();
/// For the current call's transfer. Tell it what it reads and writes with `note_use`.
host::Work work_of(std::function<void()> action);

class Queue : public Object<Queue, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
 public:
  static constexpr cl_command_queue_properties kProperties =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  Queue(std::shared_ptr<Context> context, cl_command_queue_properties properties)
      : context_(std::move(context)),
        properties_(properties),
        stream_(scheduler(), !has(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {}

  const std::shared_ptr<Context>& context() const { return context_; }
  cl_command_queue_properties properties() const { return properties_; }
  bool has(cl_command_queue_properties property) const { return (properties_ & property) != 0; }
  host::Stream& stream() { return stream_; }

 private:
  std::shared_ptr<Context> context_;
  cl_command_queue_properties properties_;
  host::Stream stream_;
};

/// The parameters that all clEnqueue* calls have, checked.
class Submission {
 public:
  Submission(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event_out);

  const std::shared_ptr<Context>& context() const { return queue_->context(); }
  void submit(cl_command_type type, host::Work work, cl_bool blocking = CL_FALSE) const;

 private:
  std::shared_ptr<Queue> queue_;
  host::Commands waits_;
  cl_event* event_out_;
};

}  // namespace gcn::opencl
