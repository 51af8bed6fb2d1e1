#include "emu/hip/stream.hpp"

#include <algorithm>

#include "emu/hip/device.hpp"
#include "emu/hip/graph.hpp"

namespace gcn::hip {
namespace {

constexpr uintptr_t kLegacyHandle = 1;
constexpr uintptr_t kPerThreadHandle = 2;

uint64_t next_stream_id() {
  static uint64_t last = 0;
  return ++last;
}

/// It is destroyed with its thread.
struct PerThreadStream {
  ~PerThreadStream() {
    if (handle == nullptr) return;
    const host::ApiCall locked;
    Handles<Stream>::remove(handle);
  }

  Stream* handle = nullptr;
};

}  // namespace

const std::shared_ptr<Event>& Event::from(const Event* handle) {
  return Handles<Event>::get(handle, Status::InvalidHandle, "event");
}

Stream::Stream(unsigned flag_bits, int priority_level)
    : flags(flag_bits), priority(priority_level), id(next_stream_id()), commands_(scheduler()) {}

Stream::~Stream() {
  if (capture && capture->origin == this) capture->is_invalidated = true;
  leave_capture();
}

const std::shared_ptr<Stream>& Stream::legacy() {
  static const auto stream = std::make_shared<Stream>(0, 0);
  return stream;
}

std::shared_ptr<Stream> Stream::from(const Stream* handle) {
  const auto number = reinterpret_cast<uintptr_t>(handle);
  if (number == kPerThreadHandle || (number == 0 && null_stream_is_per_thread())) {
    thread_local PerThreadStream own;
    if (!Handles<Stream>::has(own.handle)) own.handle = Handles<Stream>::add(std::make_shared<Stream>(0, 0));
    handle = own.handle;
  } else if (number <= kLegacyHandle) {
    return legacy();
  }
  return Handles<Stream>::get(handle, Status::ContextIsDestroyed, "stream");
}

// The legacy stream and the blocking ones wait for each other.
host::Commands Stream::predecessors() {
  host::Commands all = commands_.frontier();
  const auto follow = [&](const Stream& other) {
    all.insert(all.end(), other.commands_.frontier().begin(), other.commands_.frontier().end());
  };
  if (this != legacy().get()) {
    if ((flags & kNonBlocking) == 0) follow(*legacy());
    return all;
  }
  for (const auto& [handle, other] : Handles<Stream>::all()) {
    if ((other->flags & kNonBlocking) != 0) continue;
    if (other->capture)
      break_capture(*other->capture, Status::StreamCaptureImplicit,
                    "the null stream would wait for a stream that is being captured");
    follow(*other);
  }
  return all;
}

void Stream::enqueue(Operation operation) {
  if (!capture) return commands_.append(schedule(operation, predecessors()));
  require(!capture->is_invalidated, Status::StreamCaptureInvalidated,
          "an earlier error has invalidated the stream's capture");
  if (auto* free = std::get_if<Free>(&operation)) free->is_in_graph = true;
  captured_nodes = {&capture->graph->add(std::move(operation), captured_nodes)};
}

void Stream::record(const std::shared_ptr<Event>& event, bool is_external) {
  if (!capture || is_external) enqueue(EventRecord{event});
  event->capture = is_external ? nullptr : capture;
  event->captured_nodes = captured_nodes;
}

void Stream::wait_for_event(const std::shared_ptr<Event>& event, bool is_external) {
  const std::shared_ptr<Capture> theirs = event->capture.lock();
  if (!theirs) {
    // What was recorded before the capture has no place in its graph.
    if (!capture || is_external) enqueue(EventWait{event});
    return;
  }
  if (this == legacy().get())
    break_capture(*theirs, Status::StreamCaptureImplicit, "the null stream cannot join a capture");
  if (capture && capture != theirs)
    break_capture(*capture, Status::StreamCaptureMerge, "the event is of another capture");
  join(theirs);
  follow_nodes(event->captured_nodes);
}

void Stream::join(std::shared_ptr<Capture> ongoing) {
  capture = std::move(ongoing);
  capture->streams.insert(this);
}

void Stream::follow_nodes(const std::vector<Node*>& nodes) {
  for (Node* node : nodes) {
    if (std::ranges::count(captured_nodes, node) == 0) captured_nodes.push_back(node);
  }
}

void Stream::wait() {
  if (capture)
    break_capture(*capture, Status::StreamCaptureUnsupported,
                  "a stream that is being captured cannot be waited for");
  wait_for(predecessors());
}

void Stream::leave_capture() {
  if (capture) capture->streams.erase(this);
  capture.reset();
  captured_nodes.clear();
}

CaptureMode& capture_mode() {
  thread_local CaptureMode mode = CaptureMode::global;
  return mode;
}

void refuse_during_capture() {
  if (capture_mode() == CaptureMode::relaxed || major_version() == 5) return;
  for (const auto& [handle, stream] : Handles<Stream>::all()) {
    Capture* const capture = stream->capture.get();
    if (capture == nullptr || capture->mode == CaptureMode::relaxed) continue;
    const bool are_both_global =
        capture->mode == CaptureMode::global && capture_mode() == CaptureMode::global;
    if (are_both_global || capture->thread == std::this_thread::get_id())
      break_capture(*capture, Status::StreamCaptureUnsupported,
                    "a stream is being captured, and a graph cannot hold this call");
  }
}

void break_capture(Capture& capture, Status status, const std::string& reason) {
  capture.is_invalidated = true;
  throw Error{status, reason};
}

}  // namespace gcn::hip
