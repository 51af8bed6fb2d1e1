#include "emu/opencl/event.hpp"

#include <algorithm>
#include <chrono>

#include "emu/host/runtime.hpp"
#include "emu/opencl/queue.hpp"

namespace gcn::opencl {

cl_int Event::status() const {
  static_assert(CL_QUEUED - static_cast<int>(host::Progress::ended) == CL_COMPLETE);
  if (!command_->has_ended() || command_->failure() == host::Failure::none)
    return CL_QUEUED - static_cast<int>(command_->progress());
  return command_->failure() == host::Failure::dependency ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                                                          : error_;
}

void Event::set_user_status(cl_int status) {
  error_ = status;
  scheduler().open(*command_, status == CL_COMPLETE ? host::Failure::none : host::Failure::cancelled);
}

void Event::add_callback(cl_int status, Callback function, void* data) {
  subscriptions_.push_back({status, function, data});
  scheduler().listen(*command_, [self = shared_from_this()] { self->call_back_those_due(); });
  call_back_those_due();
}

void Event::call_back_those_due() {
  const cl_int now = status();
  std::erase_if(subscriptions_, [&](const Subscription& due) {
    if (now > due.status) return false;
    host::Runtime::get().callbacks().post(
        [due, event = shared_from_this(), told = now < 0 ? now : due.status]() mutable {
          due.function(event->handle(), told, due.data);
          guarded("an event's callback has returned", [&] { event.reset(); });
        });
    return true;
  });
}

host::Commands read_event_list(cl_uint count, const cl_event* events, cl_int invalid,
                               const Context* context) {
  host::Commands commands;
  for (cl_event handle : checked_list(count, events, invalid)) {
    const std::shared_ptr<Event> event = Event::from(handle, invalid);
    if (context == nullptr) context = event->context().get();
    require(event->context().get() == context, CL_INVALID_CONTEXT, "event {} is of another context",
            commands.size());
    commands.push_back(event->command());
  }
  return commands;
}

void wait_for(const host::Commands& commands) {
  scheduler().wait(commands);
  const auto has_failed = [](const host::CommandPointer& each) {
    return each->failure() != host::Failure::none;
  };
  if (std::ranges::any_of(commands, has_failed)) throw Error{CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST};
}

namespace {

void wait_for_events(cl_uint count, const cl_event* events) {
  require(count > 0 && events != nullptr, CL_INVALID_VALUE, "no event is given");
  wait_for(read_event_list(count, events, CL_INVALID_EVENT));
}

cl_event create_user_event(cl_context handle) {
  const auto context = Context::from(handle);
  return std::make_shared<Event>(context, nullptr, CL_COMMAND_USER,
                                 scheduler().add({.is_gate = true}, {}, {}))
      ->give_to_host();
}

void set_user_event_status(cl_event handle, cl_int status) {
  const auto event = Event::from(handle);
  require(event->type() == CL_COMMAND_USER, CL_INVALID_EVENT, "it is no user event");
  require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative");
  require(!event->command()->has_ended(), CL_INVALID_OPERATION, "the event's status is set already");
  event->set_user_status(status);
}

void set_event_callback(cl_event handle, cl_int status, Event::Callback function, void* data) {
  const auto event = Event::from(handle);
  require(function != nullptr && status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE,
          "it needs a function, and CL_SUBMITTED, CL_RUNNING or CL_COMPLETE");
  event->add_callback(status, function, data);
}

Info event_info(cl_event handle, cl_event_info query) {
  const auto event = Event::from(handle);
  switch (query) {
    case CL_EVENT_COMMAND_QUEUE: return handle_or_null(event->queue());
    case CL_EVENT_CONTEXT: return event->context()->handle();
    case CL_EVENT_COMMAND_TYPE: return event->type();
    case CL_EVENT_COMMAND_EXECUTION_STATUS: scheduler().poll(*event->command()); return event->status();
    case CL_EVENT_REFERENCE_COUNT: return event->references();
    default: refuse_query(query);
  }
}

Info event_profiling_info(cl_event handle, cl_profiling_info query) {
  const auto event = Event::from(handle);
  require(event->queue() && event->queue()->has(CL_QUEUE_PROFILING_ENABLE), CL_PROFILING_INFO_NOT_AVAILABLE,
          "the event is of no queue that has CL_QUEUE_PROFILING_ENABLE");
  scheduler().poll(*event->command());
  require(event->status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE, "the command is not complete");
  const auto time_of = [&](host::Progress stage) -> cl_ulong {
    return std::chrono::nanoseconds(event->command()->time_of(stage).time_since_epoch()).count();
  };
  switch (query) {
    case CL_PROFILING_COMMAND_QUEUED: return time_of(host::Progress::waiting);
    case CL_PROFILING_COMMAND_SUBMIT: return time_of(host::Progress::ready);
    case CL_PROFILING_COMMAND_START: return time_of(host::Progress::running);
    case CL_PROFILING_COMMAND_END: return time_of(host::Progress::ended);
    default: refuse_query(query);
  }
}

}  // namespace

void add_event_calls(cl_icd_dispatch& table) {
  table.clWaitForEvents = entry<"clWaitForEvents", wait_for_events>;
  table.clCreateUserEvent = entry<"clCreateUserEvent", create_user_event>;
  table.clSetUserEventStatus = entry<"clSetUserEventStatus", set_user_event_status>;
  table.clSetEventCallback = entry<"clSetEventCallback", set_event_callback>;
  table.clRetainEvent = entry<"clRetainEvent", Event::retain>;
  table.clReleaseEvent = entry<"clReleaseEvent", Event::release>;
  table.clGetEventInfo = entry<"clGetEventInfo", event_info>;
  table.clGetEventProfilingInfo = entry<"clGetEventProfilingInfo", event_profiling_info>;
}

}  // namespace gcn::opencl
