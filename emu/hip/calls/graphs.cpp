// The shape of a graph, and its launches.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "emu/hip/device.hpp"
#include "emu/hip/graph.hpp"
#include "emu/hip/stream.hpp"
#include "isa/support/error.hpp"
#include "isa/support/file.hpp"

namespace gcn::hip {
namespace {

/// With no list, it gives the count. What is left of a longer list becomes null.
void give_nodes(const std::vector<Node*>& nodes, Node** list, size_t* count) {
  const size_t room = given(count);
  for (size_t index = 0; list != nullptr && index < room; ++index)
    list[index] = index < nodes.size() ? nodes[index] : nullptr;
  *count = list != nullptr ? std::min(room, nodes.size()) : nodes.size();
}

template <class Predicate>
std::vector<Node*> nodes_where(Graph& graph, Predicate holds) {
  std::vector<Node*> nodes;
  for (Node& node : graph.nodes) {
    if (holds(node)) nodes.push_back(&node);
  }
  return nodes;
}

bool depends_on(const Node& node, const Node* other) {
  return std::ranges::count(node.dependencies, other) != 0;
}

Status change_edges(const char* name, Graph* handle, Node* const* from, Node* const* to, size_t count,
                    bool adds) {
  return call(name, [&] {
    const Graph& graph = Graph::from(handle);
    require(count == 0 || (from != nullptr && to != nullptr), Status::InvalidValue, "a list is null");
    for (size_t index = 0; index < count; ++index) {
      Node& later = Node::from(to[index]);
      require(&Node::from(from[index]).graph == &graph && &later.graph == &graph && from[index] != &later,
              Status::InvalidValue, "edge {} is not between two nodes of the graph", index);
      require(depends_on(later, from[index]) != adds, Status::InvalidValue, "edge {} {}", index,
              adds ? "exists already" : "does not exist");
      adds ? later.dependencies.push_back(from[index]) : void(std::erase(later.dependencies, from[index]));
    }
  });
}

void instantiate(ExecutableGraph** executable, Graph* handle, uint64_t flags) {
  given(executable);
  require_flags(flags, 0xf);
  require(std::popcount(flags) <= 1, Status::InvalidValue, "HIP takes only one flag at a time");
  const Graph& graph = Graph::from(handle);
  graph.in_order();
  *executable = Handles<ExecutableGraph>::add(
      std::make_shared<ExecutableGraph>(ExecutableGraph{graph.clone(), flags, std::make_shared<Event>()}));
}

enum class Update : int {
  done,
  failed,
  topology_changed,
  type_changed,
  function_changed,
  parameters_changed
};

std::vector<size_t> dependency_numbers(const Node& node) {
  std::vector<size_t> numbers;
  size_t number = 0;
  for (const Node& other : node.graph.nodes) {
    if (depends_on(node, &other)) numbers.push_back(number);
    ++number;
  }
  return numbers;
}

Update update_between(const Node& old, const Node& node) {
  if (old.type() != node.type()) return Update::type_changed;
  if (dependency_numbers(old) != dependency_numbers(node)) return Update::topology_changed;
  const auto* copy = std::get_if<Copy>(&node.operation);
  return copy != nullptr && !copy->has_direction_of(std::get<Copy>(old.operation))
             ? Update::parameters_changed
             : Update::done;
}

void check_reference_count(unsigned count) {
  require(count > 0 && count <= INT32_MAX, Status::InvalidValue, "{} is no count of references", count);
}

/// Null for one whose last reference is gone. HIP lets programs retain and release those, to no effect.
std::shared_ptr<UserObject> user_object_from(const UserObject* handle, unsigned count) {
  check_reference_count(count);
  if (handle != nullptr && !Handles<UserObject>::has(handle)) return nullptr;
  return Handles<UserObject>::get(handle, Status::InvalidValue, "user object");
}

std::string dot_text_of(const Graph& graph) {
  // In the order of Operation's alternatives.
  constexpr std::array<std::string_view, std::variant_size_v<Operation>> kLabels{
      "empty",      "kernel",       "memcpy", "memset", "host",      "graph",
      "event wait", "event record", "alloc",  "free",   "value wait"};
  std::string text = "digraph dot {\n";
  for (const Node& node : graph.nodes) {
    const auto* launch = std::get_if<KernelLaunch>(&node.operation);
    text += fmt::format(
        "  n{} [label={}];\n", node.id,
        emu::json_string(launch != nullptr ? launch->request.kernel->name : kLabels[node.operation.index()]));
    for (const Node* dependency : node.dependencies)
      text += fmt::format("  n{} -> n{};\n", dependency->id, node.id);
  }
  return text + "}\n";
}

}  // namespace

GCN_HIP_CALL hipGraphCreate(Graph** graph, unsigned flags) {
  return call(__func__, [&] {
    given(graph);
    require_flags(flags, 0);
    *graph = Handles<Graph>::add(std::make_shared<Graph>());
  });
}

GCN_HIP_CALL hipGraphDestroy(Graph* graph) {
  return call(__func__, [&] {
    Handles<Graph>::remove(
        Handles<Graph>::get(graph, graph == nullptr ? Status::InvalidValue : Status::IllegalState, "graph")
            .get());
  });
}

GCN_HIP_CALL hipGraphClone(Graph** clone, Graph* graph) {
  return call(__func__, [&] {
    given(clone);
    *clone = Handles<Graph>::add(Graph::from(graph).clone());
  });
}

GCN_HIP_CALL hipGraphNodeFindInClone(Node** node, Node* original, Graph* clone) {
  return call(__func__, [&] {
    given(node) = Graph::from(clone).clone_of(Node::from(original));
    require(*node != nullptr, Status::InvalidValue, "the graph has no clone of the node");
  });
}

GCN_HIP_CALL hipGraphAddDependencies(Graph* graph, Node* const* from, Node* const* to, size_t count) {
  return change_edges(__func__, graph, from, to, count, true);
}
GCN_HIP_CALL hipGraphRemoveDependencies(Graph* graph, Node* const* from, Node* const* to, size_t count) {
  return change_edges(__func__, graph, from, to, count, false);
}

GCN_HIP_CALL hipGraphDestroyNode(Node* handle) {
  return call(__func__, [&] {
    Node& node = Node::from(handle);
    for (const auto& [key, stream] : Handles<Stream>::all()) std::erase(stream->captured_nodes, &node);
    for (const auto& [key, event] : Handles<Event>::all()) std::erase(event->captured_nodes, &node);
    node.graph.remove(node);
  });
}

GCN_HIP_CALL hipGraphGetNodes(Graph* graph, Node** nodes, size_t* count) {
  return call(__func__, [&] {
    give_nodes(nodes_where(Graph::from(graph), [](const Node&) { return true; }), nodes, count);
  });
}

GCN_HIP_CALL hipGraphGetRootNodes(Graph* graph, Node** nodes, size_t* count) {
  return call(__func__, [&] {
    give_nodes(nodes_where(Graph::from(graph), [](const Node& node) { return node.dependencies.empty(); }),
               nodes, count);
  });
}

GCN_HIP_CALL hipGraphNodeGetDependencies(Node* node, Node** nodes, size_t* count) {
  return call(__func__, [&] { give_nodes(Node::from(node).dependencies, nodes, count); });
}

GCN_HIP_CALL hipGraphNodeGetDependentNodes(Node* node, Node** nodes, size_t* count) {
  return call(__func__, [&] {
    give_nodes(
        nodes_where(Node::from(node).graph, [&](const Node& other) { return depends_on(other, node); }),
        nodes, count);
  });
}

GCN_HIP_CALL hipGraphGetEdges(Graph* graph, Node** from, Node** to, size_t* count) {
  return call(__func__, [&] {
    require((from == nullptr) == (to == nullptr), Status::InvalidValue, "one of the two lists is null");
    std::vector<Node*> earlier;
    std::vector<Node*> later;
    for (Node& node : Graph::from(graph).nodes) {
      earlier.insert(earlier.end(), node.dependencies.begin(), node.dependencies.end());
      later.resize(earlier.size(), &node);
    }
    size_t room = given(count);
    give_nodes(earlier, from, &room);
    give_nodes(later, to, count);
  });
}

GCN_HIP_CALL hipGraphNodeGetType(Node* node, int* type) {
  return call(__func__, [&] { given(type) = Node::from(node).type(); });
}

GCN_HIP_CALL hipGraphDebugDotPrint(Graph* graph, const char* path, unsigned /*detail*/) {
  return call(__func__, [&] {
    try {
      write_file(&given(path, "the path"), dot_text_of(Graph::from(graph)));
    } catch (const InputError& error) {
      throw Error{Status::OperatingSystem, error.what()};
    }
  });
}

GCN_HIP_CALL hipGraphInstantiate(ExecutableGraph** executable, Graph* graph, Node** /*guilty*/, char* /*log*/,
                                 size_t /*room*/) {
  return call(__func__, [&] { instantiate(executable, graph, 0); });
}

GCN_HIP_CALL hipGraphInstantiateWithFlags(ExecutableGraph** executable, Graph* graph, uint64_t flags) {
  return call(__func__, [&] { instantiate(executable, graph, flags); });
}

struct InstantiateParameters {
  Node* guilty;
  uint64_t flags;
  int outcome;
  Stream* upload_stream;
};

GCN_HIP_CALL hipGraphInstantiateWithParams(ExecutableGraph** executable, Graph* graph,
                                           InstantiateParameters* parameters) {
  return call(__func__, [&] {
    given(parameters, "the parameters").outcome = 1;
    instantiate(executable, graph, parameters->flags);
    parameters->outcome = 0;
  });
}

GCN_HIP_CALL hipGraphExecGetFlags(ExecutableGraph* executable, uint64_t* flags) {
  return call(__func__, [&] { given(flags) = ExecutableGraph::from(executable).flags; });
}

// A graph's allocation may be in use until its launches have ended.
GCN_HIP_CALL hipGraphExecDestroy(ExecutableGraph* handle) {
  return call(__func__, [&] {
    const ExecutableGraph executable = ExecutableGraph::from(handle);
    Handles<ExecutableGraph>::remove(handle);
    if (executable.last_launch->recorded)
      scheduler().listen(*executable.last_launch->recorded, [kept = executable.graph] {});
  });
}

// There is nowhere to upload it to.
GCN_HIP_CALL hipGraphUpload(ExecutableGraph* executable, Stream* stream) {
  return call(__func__, [&] {
    ExecutableGraph::from(executable);
    Stream::from(stream);
  });
}

GCN_HIP_CALL hipGraphLaunch(ExecutableGraph* handle, Stream* stream_handle) {
  return call(__func__, [&] {
    const ExecutableGraph executable = ExecutableGraph::from(handle);
    const std::shared_ptr<Stream> stream = Stream::from(stream_handle);
    if (stream->capture) return stream->enqueue(ChildGraph{executable.graph->clone()});
    stream->enqueue(EventWait{executable.last_launch});
    stream->enqueue(ChildGraph{executable.graph});
    stream->enqueue(EventRecord{executable.last_launch});
  });
}
GCN_HIP_PER_THREAD_TWIN(hipGraphLaunch);

GCN_HIP_CALL hipGraphExecUpdate(ExecutableGraph* handle, Graph* graph_handle, Node** guilty,
                                Update* outcome) {
  return call(__func__, [&] {
    Graph& own = *ExecutableGraph::from(handle).graph;
    Graph& graph = Graph::from(graph_handle);
    given(guilty) = nullptr;
    given(outcome) = own.nodes.size() == graph.nodes.size() ? Update::done : Update::topology_changed;
    auto old = own.nodes.begin();
    for (auto node = graph.nodes.begin(); node != graph.nodes.end() && *outcome == Update::done; ++node) {
      *outcome = update_between(*old++, *node);
      if (*outcome != Update::done) *guilty = &*node;
    }
    // Programs try this first, and instantiate afresh if it fails.
    if (*outcome != Update::done) throw Error{Status::GraphExecUpdateFailure};
    old = own.nodes.begin();
    const std::shared_ptr<Graph> copy = graph.clone();
    for (const Node& node : copy->nodes) old++->operation = node.operation;
  });
}

GCN_HIP_CALL hipUserObjectCreate(UserObject** object, void* data, void (*destroy)(void*), unsigned count,
                                 unsigned flags) {
  return call(__func__, [&] {
    given(object);
    check_reference_count(count);
    require(destroy != nullptr && flags == 1, Status::InvalidValue,
            "it needs a function, and hipUserObjectNoDestructorSync");
    *object = Handles<UserObject>::add(std::make_shared<UserObject>(UserObject{{destroy, data}, count}));
  });
}

GCN_HIP_CALL hipUserObjectRetain(UserObject* handle, unsigned count) {
  return call(__func__, [&] {
    if (const auto object = user_object_from(handle, count)) object->references += count;
  });
}

GCN_HIP_CALL hipUserObjectRelease(UserObject* handle, unsigned count) {
  return call(__func__, [&] {
    if (const auto object = user_object_from(handle, count)) object->release(count);
  });
}

GCN_HIP_CALL hipGraphRetainUserObject(Graph* graph, UserObject* handle, unsigned count, unsigned moves) {
  return call(__func__, [&] {
    require_flags(moves, 1);
    auto& held = Graph::from(graph).user_objects;
    const std::shared_ptr<UserObject> object = user_object_from(handle, count);
    if (!object) return;
    held[object] += count;
    if (moves == 0) object->references += count;
  });
}

GCN_HIP_CALL hipGraphReleaseUserObject(Graph* graph, UserObject* handle, unsigned count) {
  return call(__func__, [&] {
    auto& held = Graph::from(graph).user_objects;
    const std::shared_ptr<UserObject> object = user_object_from(handle, count);
    if (!object) return;
    const unsigned released = std::min(count, held[object]);
    held[object] -= released;
    object->release(released);
  });
}

// A graph's allocation is freed with its node, so nothing is kept back that this could free.
GCN_HIP_CALL hipDeviceGraphMemTrim(int device) {
  return call(__func__, [&] { check_device(device); });
}

}  // namespace gcn::hip
