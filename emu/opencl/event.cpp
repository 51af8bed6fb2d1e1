#include "emu/opencl/event.hpp"

#include <algorithm>
#include <chrono>

#include "emu/opencl/queue.hpp"

namespace gcn::opencl {

Event::Event(std::shared_ptr<Context> context, std::shared_ptr<Queue> queue, cl_command_type type)
    : context_(std::move(context)), queue_(std::move(queue)), type_(type) {
  advance(queue_ ? CL_QUEUED : CL_SUBMITTED);
}

void Event::advance(cl_int status) {
  status_ = status;
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  times_.at(std::max(status, CL_COMPLETE)) = now.count();
  call_back_those_due();
  if (has_ended()) wake_waiters();
}

void Event::add_callback(cl_int status, Callback function, void* data) {
  subscriptions_.push_back({status, function, data});
  call_back_those_due();
}

void Event::call_back_those_due() {
  std::erase_if(subscriptions_, [this](const Subscription& due) {
    if (status_ > due.status) return false;
    call_back_later([due, event = give_to_host(), status = has_failed() ? status_ : due.status] {
      due.function(event, status, due.data);
      entry<Event::release>(event);
    });
    return true;
  });
}

EventList read_event_list(cl_uint count, const cl_event* events, cl_int invalid, const Context* context) {
  EventList list;
  for (cl_event handle : checked_list(count, events, invalid)) {
    list.push_back(Event::from(handle, invalid));
    if (context == nullptr) context = list.back()->context().get();
    require(list.back()->context().get() == context, CL_INVALID_CONTEXT);
  }
  return list;
}

bool all_ended(const EventList& events) {
  return std::all_of(events.begin(), events.end(), [](const auto& event) { return event->has_ended(); });
}

bool any_failed(const EventList& events) {
  return std::any_of(events.begin(), events.end(), [](const auto& event) { return event->has_failed(); });
}

void wait_for(const EventList& events) {
  wait_until([&] { return all_ended(events); });
  require(!any_failed(events), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

namespace {

void wait_for_events(cl_uint count, const cl_event* events) {
  require(count > 0 && events != nullptr, CL_INVALID_VALUE);
  wait_for(read_event_list(count, events, CL_INVALID_EVENT));
}

cl_event create_user_event(cl_context context) {
  return std::make_shared<Event>(Context::from(context), nullptr, CL_COMMAND_USER)->give_to_host();
}

void set_user_event_status(cl_event handle, cl_int status) {
  const auto event = Event::from(handle);
  require(event->type() == CL_COMMAND_USER, CL_INVALID_EVENT);
  require(status <= CL_COMPLETE, CL_INVALID_VALUE);
  require(!event->has_ended(), CL_INVALID_OPERATION);
  event->advance(status);
  Queue::run_ready_commands();
}

void set_event_callback(cl_event handle, cl_int status, Event::Callback function, void* data) {
  const auto event = Event::from(handle);
  require(function != nullptr && status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE);
  event->add_callback(status, function, data);
}

Info event_info(cl_event handle, cl_event_info query) {
  const auto event = Event::from(handle);
  switch (query) {
    case CL_EVENT_COMMAND_QUEUE: return handle_or_null(event->queue());
    case CL_EVENT_CONTEXT: return event->context()->handle();
    case CL_EVENT_COMMAND_TYPE: return event->type();
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return event->status();
    case CL_EVENT_REFERENCE_COUNT: return event->references();
    default: throw Error{CL_INVALID_VALUE};
  }
}

Info event_profiling_info(cl_event handle, cl_profiling_info query) {
  const auto event = Event::from(handle);
  require(event->queue() && event->queue()->has(CL_QUEUE_PROFILING_ENABLE) && event->status() == CL_COMPLETE,
          CL_PROFILING_INFO_NOT_AVAILABLE);
  switch (query) {
    case CL_PROFILING_COMMAND_QUEUED: return event->time_of(CL_QUEUED);
    case CL_PROFILING_COMMAND_SUBMIT: return event->time_of(CL_SUBMITTED);
    case CL_PROFILING_COMMAND_START: return event->time_of(CL_RUNNING);
    case CL_PROFILING_COMMAND_END: return event->time_of(CL_COMPLETE);
    default: throw Error{CL_INVALID_VALUE};
  }
}

}  // namespace

void add_event_calls(cl_icd_dispatch& table) {
  table.clWaitForEvents = entry<wait_for_events>;
  table.clCreateUserEvent = entry<create_user_event>;
  table.clSetUserEventStatus = entry<set_user_event_status>;
  table.clSetEventCallback = entry<set_event_callback>;
  table.clRetainEvent = entry<Event::retain>;
  table.clReleaseEvent = entry<Event::release>;
  table.clGetEventInfo = entry<event_info>;
  table.clGetEventProfilingInfo = entry<event_profiling_info>;
}

}  // namespace gcn::opencl
