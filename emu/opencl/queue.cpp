#include "emu/opencl/queue.hpp"

#include <algorithm>

#include "emu/opencl/platform.hpp"

namespace gcn::opencl {
namespace {

// Those with pending commands.
std::vector<std::shared_ptr<Queue>>& busy_queues() {
  static auto* const queues = new std::vector<std::shared_ptr<Queue>>;
  return *queues;
}

cl_int execute_command(const QueuedCommand& command) try {
  require(!any_failed(command.waits), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  command.event->advance(CL_SUBMITTED);
  command.event->advance(CL_RUNNING);
  if (command.action) command.action();
  return CL_COMPLETE;
} catch (...) {
  return code_of_current_exception();
}

bool follows_all_earlier(const QueuedCommand& command) {
  const cl_command_type type = command.event->type();
  return command.waits.empty() && (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER);
}

}  // namespace

void Queue::add(QueuedCommand command) {
  if (pending_.empty()) busy_queues().push_back(shared_from_this());
  pending_.push_back(std::move(command));
  run_ready_commands();
}

void Queue::finish() {
  EventList events;
  for (const QueuedCommand& command : pending_) events.push_back(command.event);
  wait_until([&] { return all_ended(events); });
}

bool Queue::run_one_command() {
  for (auto next = pending_.begin(); next != pending_.end(); ++next) {
    if (all_ended(next->waits) && (next == pending_.begin() || !follows_all_earlier(*next))) {
      next->event->advance(execute_command(*next));
      pending_.erase(next);
      return true;
    }
    if (!has(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) || next->event->type() == CL_COMMAND_BARRIER) break;
  }
  return false;
}

void Queue::run_ready_commands() {
  auto& queues = busy_queues();
  while (
      std::any_of(queues.begin(), queues.end(), [](const auto& queue) { return queue->run_one_command(); })) {
    std::erase_if(queues, [](const auto& queue) { return queue->pending_.empty(); });
  }
}

Submission::Submission(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event_out)
    : queue_(Queue::from(queue)),
      waits_(read_event_list(wait_count, waits, CL_INVALID_EVENT_WAIT_LIST, context().get())),
      event_out_(event_out) {}

void Submission::submit(cl_command_type type, std::function<void()> action, cl_bool blocking) const {
  const auto event = std::make_shared<Event>(context(), queue_, type);
  queue_->add({event, waits_, std::move(action)});
  if (blocking != CL_FALSE) wait_for({event});
  if (event_out_ != nullptr) *event_out_ = event->give_to_host();
}

namespace {

cl_command_queue create_queue(cl_context handle, cl_device_id device,
                              cl_command_queue_properties properties) {
  const auto context = Context::from(handle);
  Platform::check(device);
  require((properties & ~Queue::kProperties) == 0, CL_INVALID_VALUE);
  return std::make_shared<Queue>(context, properties)->give_to_host();
}

// From OpenCL 2.0, but hosts that were built with newer headers call it without asking.
cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                              const cl_queue_properties* list) {
  cl_command_queue_properties properties = 0;
  for (; list != nullptr && list[0] != 0; list += 2) {
    require(list[0] == CL_QUEUE_PROPERTIES, CL_INVALID_VALUE);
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
    default: throw Error{CL_INVALID_VALUE};
  }
}

// Whatever can run has run.
void flush_queue(cl_command_queue queue) { Queue::from(queue); }
void finish_queue(cl_command_queue queue) { Queue::from(queue)->finish(); }

template <cl_command_type type>
void enqueue_ordering(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  Submission(queue, wait_count, waits, event).submit(type, {});
}

void enqueue_marker(cl_command_queue queue, cl_event* event) {
  const Submission submission(queue, 0, nullptr, event);
  require(event != nullptr, CL_INVALID_VALUE);
  submission.submit(CL_COMMAND_MARKER, {});
}

void enqueue_barrier(cl_command_queue queue) {
  enqueue_ordering<CL_COMMAND_BARRIER>(queue, 0, nullptr, nullptr);
}

void enqueue_wait_for_events(cl_command_queue queue, cl_uint count, const cl_event* events) {
  require(count > 0 && events != nullptr, CL_INVALID_VALUE);
  read_event_list(count, events, CL_INVALID_EVENT);
  enqueue_ordering<CL_COMMAND_BARRIER>(queue, count, events, nullptr);
}

}  // namespace

void add_queue_calls(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = entry<create_queue>;
  table.clCreateCommandQueueWithProperties = entry<create_queue_with_properties>;
  table.clRetainCommandQueue = entry<Queue::retain>;
  table.clReleaseCommandQueue = entry<Queue::release>;
  table.clGetCommandQueueInfo = entry<queue_info>;
  table.clFlush = entry<flush_queue>;
  table.clFinish = entry<finish_queue>;
  table.clEnqueueMarkerWithWaitList = entry<enqueue_ordering<CL_COMMAND_MARKER>>;
  table.clEnqueueBarrierWithWaitList = entry<enqueue_ordering<CL_COMMAND_BARRIER>>;
  table.clEnqueueMarker = entry<enqueue_marker>;
  table.clEnqueueBarrier = entry<enqueue_barrier>;
  table.clEnqueueWaitForEvents = entry<enqueue_wait_for_events>;
}

}  // namespace gcn::opencl
