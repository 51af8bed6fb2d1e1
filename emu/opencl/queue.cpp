#include "emu/opencl/queue.hpp"

#include "emu/opencl/platform.hpp"

namespace gcn::opencl {

host::Scheduler& scheduler() { return host::Runtime::get().scheduler(); }

host::Work work_of(std::function<void()> action) {
  return scheduler().transfer(current_call(), std::move(action));
}

Submission::Submission(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event_out)
    : queue_(Queue::from(queue)),
      waits_(read_event_list(wait_count, waits, CL_INVALID_EVENT_WAIT_LIST, context().get())),
      event_out_(event_out) {}

void Submission::submit(cl_command_type type, host::Work work, cl_bool blocking) const {
  const bool is_barrier = type == CL_COMMAND_BARRIER;
  const host::Stream::Ordering ordering{
      .follows_all = waits_.empty() && (is_barrier || type == CL_COMMAND_MARKER), .precedes_all = is_barrier};
  const host::CommandPointer command = queue_->stream().submit(std::move(work), waits_, ordering);
  if (blocking != CL_FALSE) wait_for({command});
  if (event_out_ != nullptr)
    *event_out_ = std::make_shared<Event>(context(), queue_, type, command)->give_to_host();
}

namespace {

cl_command_queue create_queue(cl_context handle, cl_device_id device,
                              cl_command_queue_properties properties) {
  const auto context = Context::from(handle);
  Platform::check(device);
  require((properties & ~Queue::kProperties) == 0, CL_INVALID_VALUE, "{:#x} has an unknown property",
          properties);
  return std::make_shared<Queue>(context, properties)->give_to_host();
}

// From OpenCL 2.0, but hosts that were built with newer headers call it without asking.
cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                              const cl_queue_properties* list) {
  cl_command_queue_properties properties = 0;
  for (; list != nullptr && list[0] != 0; list += 2) {
    require(list[0] == CL_QUEUE_PROPERTIES, CL_INVALID_VALUE, "the property {:#x} is not supported", list[0]);
    properties = list[1];
  }
  return create_queue(context, device, properties);
}

Info queue_info(cl_command_queue handle, cl_command_queue_info query) {
  const auto queue = Queue::from(handle);
  switch (query) {
    case CL_QUEUE_CONTEXT: return queue->context()->handle();
    case CL_QUEUE_DEVICE: return Platform::get().device_handle();
    case CL_QUEUE_REFERENCE_COUNT: return queue->references();
    case CL_QUEUE_PROPERTIES: return queue->properties();
    default: refuse_query(query);
  }
}

// As with AMD's drivers, the last release waits for the queue's commands. Programs count on that before they
// end.
void release_queue(cl_command_queue handle) {
  const auto queue = Queue::from(handle);
  Queue::release(handle);
  if (queue->references() == 0) scheduler().wait_unless_held_back(host::Commands(queue->stream().frontier()));
}

// The scheduler has every command from the start.
void flush_queue(cl_command_queue queue) { Queue::from(queue); }
void finish_queue(cl_command_queue queue) { Queue::from(queue)->stream().finish(); }

template <cl_command_type type>
void enqueue_ordering(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  Submission(queue, wait_count, waits, event).submit(type, {});
}

void enqueue_marker(cl_command_queue queue, cl_event* event) {
  const Submission submission(queue, 0, nullptr, event);
  require(event != nullptr, CL_INVALID_VALUE, "there is nowhere to put the event");
  submission.submit(CL_COMMAND_MARKER, {});
}

void enqueue_barrier(cl_command_queue queue) {
  enqueue_ordering<CL_COMMAND_BARRIER>(queue, 0, nullptr, nullptr);
}

void enqueue_wait_for_events(cl_command_queue queue, cl_uint count, const cl_event* events) {
  require(count > 0 && events != nullptr, CL_INVALID_VALUE, "no event is given");
  read_event_list(count, events, CL_INVALID_EVENT);
  enqueue_ordering<CL_COMMAND_BARRIER>(queue, count, events, nullptr);
}

}  // namespace

void add_queue_calls(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = entry<"clCreateCommandQueue", create_queue>;
  table.clCreateCommandQueueWithProperties =
      entry<"clCreateCommandQueueWithProperties", create_queue_with_properties>;
  table.clRetainCommandQueue = entry<"clRetainCommandQueue", Queue::retain>;
  table.clReleaseCommandQueue = entry<"clReleaseCommandQueue", release_queue>;
  table.clGetCommandQueueInfo = entry<"clGetCommandQueueInfo", queue_info>;
  table.clFlush = entry<"clFlush", flush_queue>;
  table.clFinish = entry<"clFinish", finish_queue>;
  table.clEnqueueMarkerWithWaitList =
      entry<"clEnqueueMarkerWithWaitList", enqueue_ordering<CL_COMMAND_MARKER>>;
  table.clEnqueueBarrierWithWaitList =
      entry<"clEnqueueBarrierWithWaitList", enqueue_ordering<CL_COMMAND_BARRIER>>;
  table.clEnqueueMarker = entry<"clEnqueueMarker", enqueue_marker>;
  table.clEnqueueBarrier = entry<"clEnqueueBarrier", enqueue_barrier>;
  table.clEnqueueWaitForEvents = entry<"clEnqueueWaitForEvents", enqueue_wait_for_events>;
}

}  // namespace gcn::opencl
