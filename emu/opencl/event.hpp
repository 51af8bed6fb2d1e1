#pragma once

#include <array>
#include <memory>
#include <vector>

#include "emu/opencl/context.hpp"

namespace gcn::opencl {

class Queue;

class Event : public Object<Event, cl_event, CL_INVALID_EVENT> {
 public:
  using Callback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

  /// A user event has no queue.
  Event(std::shared_ptr<Context> context, std::shared_ptr<Queue> queue, cl_command_type type);

  const std::shared_ptr<Context>& context() const { return context_; }
  const std::shared_ptr<Queue>& queue() const { return queue_; }
  cl_command_type type() const { return type_; }

  /// It falls from CL_QUEUED to CL_COMPLETE, or to an error code.
  cl_int status() const { return status_; }
  bool has_ended() const { return status_ <= CL_COMPLETE; }
  bool has_failed() const { return status_ < CL_COMPLETE; }
  void advance(cl_int status);
  /// When it reached that status, in nanoseconds.
  cl_ulong time_of(cl_int status) const { return times_.at(status); }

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
  cl_int status_ = CL_QUEUED;
  std::array<cl_ulong, CL_QUEUED + 1> times_{};
  std::vector<Subscription> subscriptions_;
};

using EventList = std::vector<std::shared_ptr<Event>>;

/// The events must all be of one context; of `context`, if that is given.
EventList read_event_list(cl_uint count, const cl_event* events, cl_int invalid,
                          const Context* context = nullptr);
bool all_ended(const EventList& events);
bool any_failed(const EventList& events);
/// Throws if one of them fails.
void wait_for(const EventList& events);

}  // namespace gcn::opencl
