// Streams and events, and their capture into graphs.
#pragma once

#include <memory>
#include <set>
#include <thread>
#include <vector>

#include "emu/hip/operation.hpp"
#include "emu/hip/status.hpp"
#include "emu/host/stream.hpp"

namespace gcn::hip {

struct Node;

enum class CaptureMode : int { global, thread_local_only, relaxed };

/// From hipStreamBeginCapture to hipStreamEndCapture, over all the streams that join it.
struct Capture {
  std::shared_ptr<Graph> graph;
  Stream* origin;
  CaptureMode mode;
  uint64_t id;
  std::thread::id thread = std::this_thread::get_id();
  bool is_invalidated = false;
  std::set<Stream*> streams{};
};

class Event {
 public:
  static constexpr unsigned kDisableTiming = 2;
  static const std::shared_ptr<Event>& from(const Event* handle);

  unsigned flags = 0;
  /// Null until it is first recorded.
  host::CommandPointer recorded;
  /// These two, if it was last recorded in a capture.
  std::weak_ptr<Capture> capture;
  std::vector<Node*> captured_nodes;
};

class Stream {
 public:
  static constexpr unsigned kNonBlocking = 1;

  Stream(unsigned flag_bits, int priority_level);
  ~Stream();
  /// Also from null, hipStreamLegacy and hipStreamPerThread.
  static std::shared_ptr<Stream> from(const Stream* handle);
  static const std::shared_ptr<Stream>& legacy();

  /// While the stream is captured, it adds a node instead.
  void enqueue(Operation operation);
  /// In a capture these two only make edges, unless the event is `external` to the graph.
  void record(const std::shared_ptr<Event>& event, bool is_external = false);
  void wait_for_event(const std::shared_ptr<Event>& event, bool is_external);
  /// Its commands so far have ended when these have.
  host::Commands own_commands() const { return commands_.frontier(); }
  /// What its next command has to follow.
  host::Commands predecessors();
  void wait();

  void join(std::shared_ptr<Capture> ongoing);
  void follow_nodes(const std::vector<Node*>& nodes);
  void leave_capture();

  const unsigned flags;
  const int priority;
  const uint64_t id;

  /// Null unless it is captured.
  std::shared_ptr<Capture> capture;
  /// What its next node has to follow.
  std::vector<Node*> captured_nodes;

 private:
  host::Stream commands_;
};

/// The calling thread's.
CaptureMode& capture_mode();
/// For a call that no graph can hold. If a capture forbids it, that is invalidated, and this throws.
void refuse_during_capture();
/// Invalidates the capture, and throws.
[[noreturn]] void break_capture(Capture& capture, Status status, const std::string& reason);

}  // namespace gcn::hip
