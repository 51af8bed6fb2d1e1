#pragma once

#include <memory>
#include <vector>

#include "emu/host/command.hpp"
#include "emu/opencl/context.hpp"

namespace gcn::opencl {

class Queue;

class Event : public Object<Event, cl_event, CL_INVALID_EVENT> {
 public:
  using Callback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

  /// A user event has no queue, and its command is a gate.
  Event(std::shared_ptr<Context> context, std::shared_ptr<Queue> queue, cl_command_type type,
        host::CommandPointer command)
      : context_(std::move(context)), queue_(std::move(queue)), type_(type), command_(std::move(command)) {}

  const std::shared_ptr<Context>& context() const { return context_; }
  const std::shared_ptr<Queue>& queue() const { return queue_; }
  cl_command_type type() const { return type_; }
  const host::CommandPointer& command() const { return command_; }

  /// It falls from CL_QUEUED to CL_COMPLETE, or to an error code.
  cl_int status() const;
  void set_user_status(cl_int status);
  void add_callback(cl_int status, Callback function, void* data);

 private:
  struct Subscription {
    cl_int status;
    Callback function;
    void* data;
  };

  void call_back_those_due();

  std::shared_ptr<Context> context_;
  std::shared_ptr<Queue> queue_;
  cl_command_type type_;
  host::CommandPointer command_;
  /// Of a command that was cancelled.
  cl_int error_ = CL_OUT_OF_RESOURCES;
  std::vector<Subscription> subscriptions_;
};

/// The events must all be of one context; of `context`, if that is given.
host::Commands read_event_list(cl_uint count, const cl_event* events, cl_int invalid,
                               const Context* context = nullptr);
/// Throws if one of them fails.
void wait_for(const host::Commands& commands);

}  // namespace gcn::opencl
