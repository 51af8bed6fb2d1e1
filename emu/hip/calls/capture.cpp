// Recording what streams are given into a graph.
#include <algorithm>
#include <span>
#include <unordered_set>

#include "emu/hip/device.hpp"
#include "emu/hip/graph.hpp"
#include "emu/hip/stream.hpp"

namespace gcn::hip {
namespace {

enum class CaptureStatus : int { none, active, invalidated };

void check_mode(CaptureMode mode) {
  require(mode >= CaptureMode::global && mode <= CaptureMode::relaxed, Status::InvalidValue,
          "{} is no mode of capture", static_cast<int>(mode));
}

std::span<Node* const> nodes_of(const Graph& graph, Node* const* nodes, size_t count) {
  require(nodes != nullptr || count == 0, Status::InvalidValue, "the list of nodes is null");
  const std::span list(nodes, count);
  for (const Node* node : list)
    require(&Node::from(node).graph == &graph, Status::InvalidValue, "a node is of another graph");
  return list;
}

void begin_capture(Stream* handle, CaptureMode mode, std::shared_ptr<Graph> graph,
                   Node* const* nodes = nullptr, size_t count = 0) {
  static uint64_t last_id = 0;
  const std::shared_ptr<Stream> stream = Stream::from(handle);
  require(stream != Stream::legacy(), Status::StreamCaptureUnsupported, "the null stream cannot be captured");
  check_mode(mode);
  require(!stream->capture, Status::IllegalState, "the stream is being captured already");
  const std::span<Node* const> first = nodes_of(*graph, nodes, count);
  stream->join(std::make_shared<Capture>(Capture{std::move(graph), stream.get(), mode, ++last_id}));
  stream->captured_nodes.assign(first.begin(), first.end());
}

/// Whether the last nodes of every stream lead to those of the first.
bool are_all_joined(const Capture& capture) {
  std::unordered_set<const Node*> reached;
  for (std::vector<Node*> pending = capture.origin->captured_nodes; !pending.empty();) {
    const Node* const node = pending.back();
    pending.pop_back();
    if (reached.insert(node).second)
      pending.insert(pending.end(), node->dependencies.begin(), node->dependencies.end());
  }
  return std::ranges::all_of(capture.streams, [&](const Stream* stream) {
    return std::ranges::all_of(stream->captured_nodes,
                               [&](const Node* node) { return reached.contains(node); });
  });
}

const Stream& give_capture_status(Stream* handle, CaptureStatus* status) {
  given(status);
  const std::shared_ptr<Stream> stream = Stream::from(handle);
  const auto blocks = [](const auto& other) {
    return other.second->capture && (other.second->flags & Stream::kNonBlocking) == 0;
  };
  require(stream != Stream::legacy() || std::ranges::none_of(Handles<Stream>::all(), blocks),
          Status::StreamCaptureImplicit, "a stream that the null stream waits for is being captured");
  *status = !stream->capture                  ? CaptureStatus::none
            : stream->capture->is_invalidated ? CaptureStatus::invalidated
                                              : CaptureStatus::active;
  return *stream;
}

}  // namespace

GCN_HIP_CALL hipStreamBeginCapture(Stream* stream, CaptureMode mode) {
  return call(__func__, [&] { begin_capture(stream, mode, std::make_shared<Graph>()); });
}

GCN_HIP_CALL hipStreamBeginCaptureToGraph(Stream* stream, Graph* graph, Node* const* nodes, const void* edges,
                                          size_t count, CaptureMode mode) {
  return call(__func__, [&] {
    require(edges == nullptr, Status::NotSupported, "edges have no data");
    begin_capture(stream, mode, Handles<Graph>::get(graph, Status::InvalidValue, "graph"), nodes, count);
  });
}

GCN_HIP_CALL hipStreamEndCapture(Stream* handle, Graph** graph) {
  return call(__func__, [&] {
    const std::shared_ptr<Stream> stream = Stream::from(handle);
    const std::shared_ptr<Capture> capture = stream->capture;
    require(capture != nullptr, Status::IllegalState, "the stream is not being captured");
    require(capture->origin == stream.get(), Status::StreamCaptureUnmatched,
            "the capture began in another stream");
    require(capture->mode == CaptureMode::relaxed || capture->thread == std::this_thread::get_id(),
            Status::StreamCaptureWrongThread, "the capture began in another thread");
    if (!Handles<Graph>::has(capture->graph.get())) given(graph) = nullptr;
    const bool is_joined = are_all_joined(*capture);
    while (!capture->streams.empty()) (*capture->streams.begin())->leave_capture();
    require(!capture->is_invalidated, Status::StreamCaptureInvalidated,
            "an earlier error has invalidated the capture");
    require(is_joined, Status::StreamCaptureUnjoined,
            "a stream that joined the capture has work that the first has not waited for");
    Graph* const captured = Handles<Graph>::add(capture->graph);
    if (graph != nullptr) *graph = captured;
  });
}

GCN_HIP_CALL hipStreamIsCapturing(Stream* stream, CaptureStatus* status) {
  return call(__func__, [&] { give_capture_status(stream, status); });
}

GCN_HIP_CALL hipStreamGetCaptureInfo_v2(Stream* handle, CaptureStatus* status, uint64_t* id, Graph** graph,
                                        Node* const** nodes, size_t* count) {
  return call(__func__, [&] {
    const Stream& stream = give_capture_status(handle, status);
    if (*status != CaptureStatus::active) return;
    if (id != nullptr) *id = stream.capture->id;
    if (graph != nullptr) *graph = stream.capture->graph.get();
    if (nodes != nullptr) *nodes = stream.captured_nodes.data();
    if (count != nullptr) *count = stream.captured_nodes.size();
  });
}

GCN_HIP_CALL hipStreamGetCaptureInfo(Stream* stream, CaptureStatus* status, uint64_t* id) {
  return hipStreamGetCaptureInfo_v2(stream, status, id, nullptr, nullptr, nullptr);
}

GCN_HIP_CALL hipStreamUpdateCaptureDependencies(Stream* handle, Node* const* nodes, size_t count,
                                                unsigned replaces) {
  return call(__func__, [&] {
    const std::shared_ptr<Stream> stream = Stream::from(handle);
    require(stream->capture != nullptr, Status::IllegalState, "the stream is not being captured");
    require_flags(replaces, 1);
    const std::span<Node* const> list = nodes_of(*stream->capture->graph, nodes, count);
    // The list may be the stream's own.
    const std::vector<Node*> more(list.begin(), list.end());
    if (replaces != 0) stream->captured_nodes.clear();
    stream->follow_nodes(more);
  });
}

GCN_HIP_CALL hipThreadExchangeStreamCaptureMode(CaptureMode* mode) {
  return call(__func__, [&] {
    check_mode(given(mode, "the mode"));
    std::swap(*mode, capture_mode());
  });
}

GCN_HIP_PER_THREAD_TWIN(hipStreamBeginCapture);
GCN_HIP_PER_THREAD_TWIN(hipStreamEndCapture);
GCN_HIP_PER_THREAD_TWIN(hipStreamIsCapturing);
GCN_HIP_PER_THREAD_TWIN(hipStreamGetCaptureInfo);
GCN_HIP_PER_THREAD_TWIN(hipStreamGetCaptureInfo_v2);

}  // namespace gcn::hip
