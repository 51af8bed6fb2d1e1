// Streams, events, and functions of the host's in a stream.
#include <algorithm>
#include <chrono>

#include "emu/hip/device.hpp"
#include "emu/hip/stream.hpp"
#include "isa/support/bytes.hpp"

namespace gcn::hip {
namespace {

constexpr int kLeastPriority = 1;
constexpr int kGreatestPriority = -1;

// Commands run in the order of their enqueueing, whatever their streams' priorities.
void create_stream(Stream** stream, unsigned flags, int priority) {
  given(stream);
  require_flags(flags, Stream::kNonBlocking);
  *stream = Handles<Stream>::add(
      std::make_shared<Stream>(flags, std::clamp(priority, kGreatestPriority, kLeastPriority)));
}

void create_event(Event** event, unsigned flags) {
  constexpr unsigned kInterprocess = 4;
  constexpr unsigned kScopes = 0xe000'0000;
  given(event);
  require_flags(flags, kScopes | 7);
  require(std::popcount(flags & kScopes) <= 1 &&
              ((flags & kInterprocess) == 0 || (flags & Event::kDisableTiming) != 0),
          Status::InvalidValue, "the flags {:#x} do not go together", flags);
  (*event = Handles<Event>::add(std::make_shared<Event>()))->flags = flags;
}

/// For a call that looks at an event from the host.
const Event& event_outside_capture(const Event* handle) {
  const Event& event = *Event::from(handle);
  if (const std::shared_ptr<Capture> capture = event.capture.lock())
    break_capture(*capture, Status::CapturedEvent,
                  "the event was last recorded in a stream that is being captured");
  return event;
}

void require_ended(const host::Commands& commands) {
  bool have_ended = true;
  for (const host::CommandPointer& command : commands)
    have_ended &= !command || scheduler().poll(*command) == host::Progress::ended;
  throw_device_fault();
  if (!have_ended) throw Error{Status::NotReady};
}

template <class Number>
Status wait_for_value(const char* name, Stream* stream, void* pointer, Number value, unsigned comparison,
                      Number mask) {
  return call(name, [&] {
    enum : unsigned { kAtLeast, kEqual, kAnd, kNor };
    require(comparison <= kNor, Status::InvalidValue, "{} is no comparison", comparison);
    const auto is_satisfied = [=](const std::byte* bytes) {
      const Number seen = load_bytes<Number>(bytes) & mask;
      if (comparison <= kEqual) return comparison == kEqual ? seen == value : seen >= value;
      return (comparison == kAnd ? seen & value : ~(seen | value) & mask) != 0;
    };
    Stream::from(stream)->enqueue(
        ValueWait{Fill::of({pointer, 1, 1, 0, 0, sizeof value}).destination, is_satisfied});
  });
}

template <class Number>
Status write_value(const char* name, Stream* stream, void* pointer, Number value) {
  return call(name, [&] {
    const auto kept = std::make_shared<Number>(value);
    Fill::of({pointer, 1, 1, 0, 0, sizeof value});
    Copy copy = Copy::of(pointer, kept.get(), sizeof value, CopyKind::host_to_device);
    copy.source.owner = kept;
    Stream::from(stream)->enqueue(std::move(copy));
  });
}

}  // namespace

GCN_HIP_CALL hipStreamCreate(Stream** stream) {
  return call(__func__, [&] { create_stream(stream, 0, 0); });
}
GCN_HIP_CALL hipStreamCreateWithFlags(Stream** stream, unsigned flags) {
  return call(__func__, [&] { create_stream(stream, flags, 0); });
}
GCN_HIP_CALL hipStreamCreateWithPriority(Stream** stream, unsigned flags, int priority) {
  return call(__func__, [&] { create_stream(stream, flags, priority); });
}

GCN_HIP_CALL hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return call(__func__, [&] {
    if (least != nullptr) *least = kLeastPriority;
    if (greatest != nullptr) *greatest = kGreatestPriority;
  });
}

// As with AMD's runtime, it waits for the stream. Programs count on that.
GCN_HIP_CALL hipStreamDestroy(Stream* handle) {
  return call(__func__, [&] {
    require(reinterpret_cast<uintptr_t>(handle) > 2, Status::InvalidHandle,
            "a default stream cannot be destroyed");
    const std::shared_ptr<Stream> stream = Stream::from(handle);
    Handles<Stream>::remove(handle);
    scheduler().wait(stream->own_commands());
  });
}

GCN_HIP_CALL hipStreamGetFlags(Stream* stream, unsigned* flags) {
  return call(__func__, [&] {
    require(stream != nullptr || null_stream_is_per_thread(), Status::InvalidValue, "the stream is null");
    given(flags) = Stream::from(stream)->flags;
  });
}
GCN_HIP_CALL hipStreamGetPriority(Stream* stream, int* priority) {
  return call(__func__, [&] { given(priority) = Stream::from(stream)->priority; });
}
GCN_HIP_CALL hipStreamGetId(Stream* stream, uint64_t* id) {
  return call(__func__, [&] { given(id) = Stream::from(stream)->id; });
}

GCN_HIP_CALL hipStreamGetDevice(Stream* stream, int* number) {
  return call(__func__, [&] {
    Stream::from(stream);
    given(number) = 0;
  });
}

GCN_HIP_EXPORT int hipGetStreamDeviceId(Stream* stream) {
  return call(__func__, [&] { Stream::from(stream); }) == Status::Success ? 0 : -1;
}

GCN_HIP_CALL hipStreamSynchronize(Stream* stream) {
  return call(__func__, [&] {
    refuse_during_capture();
    Stream::from(stream)->wait();
  });
}

GCN_HIP_CALL hipStreamQuery(Stream* handle) {
  return call(__func__, [&] {
    const std::shared_ptr<Stream> stream = Stream::from(handle);
    if (stream->capture)
      break_capture(*stream->capture, Status::StreamCaptureUnsupported, "the stream is being captured");
    require_ended(stream == Stream::legacy() ? stream->predecessors() : stream->own_commands());
  });
}

GCN_HIP_CALL hipStreamWaitEvent(Stream* stream, Event* event, unsigned flags) {
  return call(__func__, [&] {
    require_flags(flags, major_version() >= 7 ? 1 : 0);
    Stream::from(stream)->wait_for_event(Event::from(event), flags != 0);
  });
}

GCN_HIP_CALL hipLaunchHostFunc(Stream* stream, void (*function)(void*), void* data) {
  return call(__func__,
              [&] { Stream::from(stream)->enqueue(HostFunction{{&given(function, "the function"), data}}); });
}

GCN_HIP_CALL hipStreamAddCallback(Stream* stream, void (*function)(Stream*, Status, void*), void* data,
                                  unsigned flags) {
  return call(__func__, [&] {
    given(function, "the function");
    require_flags(flags, 0);
    Stream::from(stream)->enqueue(HostFunction{.wrapper = [=] { function(stream, device_fault(), data); }});
  });
}

GCN_HIP_CALL hipStreamWaitValue32(Stream* stream, void* pointer, uint32_t value, unsigned comparison,
                                  uint32_t mask) {
  return wait_for_value(__func__, stream, pointer, value, comparison, mask);
}
GCN_HIP_CALL hipStreamWaitValue64(Stream* stream, void* pointer, uint64_t value, unsigned comparison,
                                  uint64_t mask) {
  return wait_for_value(__func__, stream, pointer, value, comparison, mask);
}
GCN_HIP_CALL hipStreamWriteValue32(Stream* stream, void* pointer, uint32_t value, unsigned /*reserved*/) {
  return write_value(__func__, stream, pointer, value);
}
GCN_HIP_CALL hipStreamWriteValue64(Stream* stream, void* pointer, uint64_t value, unsigned /*reserved*/) {
  return write_value(__func__, stream, pointer, value);
}

GCN_HIP_CALL hipEventCreate(Event** event) {
  return call(__func__, [&] { create_event(event, 0); });
}
GCN_HIP_CALL hipEventCreateWithFlags(Event** event, unsigned flags) {
  return call(__func__, [&] { create_event(event, flags); });
}

GCN_HIP_CALL hipEventDestroy(Event* event) {
  return call(__func__, [&] { Handles<Event>::remove(Event::from(event).get()); });
}

GCN_HIP_CALL hipEventRecord(Event* event, Stream* stream) {
  return call(__func__, [&] { Stream::from(stream)->record(Event::from(event)); });
}

GCN_HIP_CALL hipEventRecordWithFlags(Event* event, Stream* stream, unsigned flags) {
  return call(__func__, [&] {
    require_flags(flags, 1);
    Stream::from(stream)->record(Event::from(event), flags != 0);
  });
}

GCN_HIP_CALL hipEventQuery(Event* event) {
  return call(__func__, [&] { require_ended({event_outside_capture(event).recorded}); });
}

GCN_HIP_CALL hipEventSynchronize(Event* event) {
  return call(__func__, [&] {
    if (const host::CommandPointer recorded = event_outside_capture(event).recorded) wait_for({recorded});
  });
}

GCN_HIP_CALL hipEventElapsedTime(float* milliseconds, Event* start, Event* stop) {
  return call(__func__, [&] {
    given(milliseconds);
    host::Commands ends;
    for (const Event* handle : {start, stop}) {
      const Event& event = event_outside_capture(handle);
      require(event.recorded && (event.flags & Event::kDisableTiming) == 0, Status::InvalidHandle,
              "an event has not been recorded, or has hipEventDisableTiming");
      ends.push_back(event.recorded);
    }
    require_ended(ends);
    *milliseconds = std::chrono::duration<float, std::milli>(ends[1]->time_of(host::Progress::ended) -
                                                             ends[0]->time_of(host::Progress::ended))
                        .count();
  });
}

GCN_HIP_PER_THREAD_TWIN(hipStreamGetFlags);
GCN_HIP_PER_THREAD_TWIN(hipStreamGetPriority);
GCN_HIP_PER_THREAD_TWIN(hipStreamSynchronize);
GCN_HIP_PER_THREAD_TWIN(hipStreamQuery);
GCN_HIP_PER_THREAD_TWIN(hipStreamWaitEvent);
GCN_HIP_PER_THREAD_TWIN(hipStreamAddCallback);
GCN_HIP_PER_THREAD_TWIN(hipLaunchHostFunc);
GCN_HIP_PER_THREAD_TWIN(hipEventRecord);

}  // namespace gcn::hip
