// Adding nodes to a graph, and reading and changing what they do.
#include "emu/hip/calls/transfers.hpp"
#include "emu/hip/device.hpp"
#include "emu/hip/graph.hpp"
#include "emu/hip/stream.hpp"

namespace gcn::hip {
namespace {

template <class Kind>
Kind& operation_of(Node& node) {
  require(std::holds_alternative<Kind>(node.operation), Status::InvalidValue, "the node is of another type");
  return std::get<Kind>(node.operation);
}

void add_node(Node** node, Graph* graph, Node* const* dependencies, size_t count, Operation operation) {
  given(node);
  require(dependencies != nullptr || count == 0, Status::InvalidValue, "the list of dependencies is null");
  *node = &Graph::from(graph).add(std::move(operation), {dependencies, count});
}

template <class Kind>
void replace_operation(Node& node, Kind operation) {
  if constexpr (std::is_same_v<Kind, KernelLaunch>)
    operation.attributes = operation_of<Kind>(node).attributes;
  operation_of<Kind>(node) = std::move(operation);
}

template <class Kind>
void replace_in_executable(ExecutableGraph* executable, Node* original, Kind operation) {
  Node& node = ExecutableGraph::from(executable).node_for(original);
  if constexpr (std::is_same_v<Kind, Copy>)
    require(operation.has_direction_of(operation_of<Copy>(node)), Status::InvalidValue,
            "an executable graph's copy cannot change its direction");
  replace_operation(node, std::move(operation));
}

KernelLaunch launch_for_node(const KernelParameters* parameters) try {
  return KernelLaunch::of(given(parameters, "the description"));
} catch (Error& error) {
  if (error.status == Status::InvalidConfiguration) error.status = Status::InvalidValue;
  throw;
}

Copy copy_for_node(Copy copy) {
  require(!copy.is_empty(), Status::InvalidValue, "a node cannot copy nothing");
  require(copy.source.bytes != copy.destination.bytes, Status::InvalidValue, "the source is the destination");
  return copy;
}

Fill fill_for_node(const FillParameters* parameters) {
  const Fill fill = Fill::of(given(parameters, "the description"));
  require(fill.destination.bytes != nullptr, Status::InvalidValue, "a node cannot fill nothing");
  return fill;
}

HostFunction function_for_node(const HostFunctionParameters* parameters) {
  given(given(parameters, "the description").function, "the function");
  return {*parameters};
}

std::shared_ptr<Event> event_for_node(const Event* event) {
  return Handles<Event>::get(event, Status::InvalidValue, "event");
}

GraphAllocation allocation_for_node(AllocationParameters* parameters) {
  const PoolProperties& pool = given(parameters, "the description").pool;
  require(parameters->bytes > 0 && pool.allocation_type == 1 &&
              pool.location.type == MemoryLocation::kDevice && pool.location.id == 0,
          Status::InvalidValue, "it needs a size, hipMemAllocationTypePinned and device 0");
  const std::shared_ptr<Allocation> allocation = allocate(Allocation::Kind::device, parameters->bytes);
  parameters->pointer = allocation->pointer();
  return {*parameters, allocation};
}

Node& switchable_node(ExecutableGraph* executable, Node* original) {
  Node& node = ExecutableGraph::from(executable).node_for(original);
  const Operation& operation = node.operation;
  require(std::holds_alternative<KernelLaunch>(operation) || std::holds_alternative<Copy>(operation) ||
              std::holds_alternative<Fill>(operation),
          Status::InvalidValue, "only a launch, a copy or a fill can be switched off");
  return node;
}

size_t size_of_attribute(int attribute) {
  constexpr size_t kWindowBytes = 32;
  require(attribute == LaunchAttribute::kAccessWindow || attribute == LaunchAttribute::kCooperative ||
              attribute == LaunchAttribute::kPriority,
          Status::InvalidValue, "a kernel node has no attribute {}", attribute);
  return attribute == LaunchAttribute::kAccessWindow ? kWindowBytes : sizeof(int);
}

void check_access_window(const void* value) {
  struct {
    void* base;
    int on_hit;
    float hit_ratio;
    int on_miss;
    size_t bytes;
  } window{};
  std::memcpy(&window, value, sizeof window);
  constexpr int kPersisting = 2;
  require(
      window.hit_ratio >= 0 && window.hit_ratio <= 1 && window.on_miss != kPersisting && window.bytes == 0,
      Status::InvalidValue,
      "the window needs a hit ratio from 0 to 1, misses that do not persist, and no more than "
      "accessPolicyMaxWindowSize, which is 0");
}

/// A hipGraphNodeParams.
struct NodeParameters {
  enum class Type : int { kernel, copy, fill, host, graph, empty, wait, record, allocation = 10, free };
  struct FlaggedCopy {
    std::array<int, 4> flags;
    CopyParameters parameters;
  };

  Type type;
  std::array<int, 3> reserved;
  union {
    KernelParameters kernel;
    FlaggedCopy copy;
    FillParameters fill;
    HostFunctionParameters host;
    Graph* graph;
    Event* event;
    AllocationParameters allocation;
    void* pointer;
  };
};

Operation operation_for_node(NodeParameters* parameters) {
  using Type = NodeParameters::Type;
  switch (given(parameters, "the description").type) {
    case Type::kernel: return launch_for_node(&parameters->kernel);
    case Type::copy: return copy_for_node(Copy::of(parameters->copy.parameters));
    case Type::fill: return fill_for_node(&parameters->fill);
    case Type::host: return function_for_node(&parameters->host);
    case Type::graph: return ChildGraph{Graph::from(parameters->graph).clone()};
    case Type::empty: return Marker();
    case Type::wait: return EventWait{event_for_node(parameters->event)};
    case Type::record: return EventRecord{event_for_node(parameters->event)};
    case Type::allocation: return allocation_for_node(&parameters->allocation);
    case Type::free: return Free{allocation_to_free(parameters->pointer), true};
  }
  throw Error{Status::InvalidValue,
              fmt::format("there are no nodes of type {}", static_cast<int>(parameters->type))};
}

template <class Replace>
void replace_with(NodeParameters* parameters, Replace replace) {
  require(given(parameters, "the description").type < NodeParameters::Type::allocation, Status::NotSupported,
          "a node that allocates or frees cannot be changed");
  std::visit(replace, operation_for_node(parameters));
}

}  // namespace

// Each kind of node has three calls, which differ only in their first parameters: to add one, to change it,
// and to change its copy in an executable graph.
#define GCN_PARAMETERS(...) __VA_ARGS__
#define GCN_HIP_NODE(add, set, set_in_executable, parameters, operation)                               \
  GCN_HIP_CALL add(Node** node, Graph* graph, Node* const* dependencies, size_t count,                 \
                   GCN_PARAMETERS parameters) {                                                        \
    return call(#add, [&] { add_node(node, graph, dependencies, count, operation); });                 \
  }                                                                                                    \
  GCN_HIP_CALL set(Node* node, GCN_PARAMETERS parameters) {                                            \
    return call(#set, [&] { replace_operation(Node::from(node), operation); });                        \
  }                                                                                                    \
  GCN_HIP_CALL set_in_executable(ExecutableGraph* executable, Node* node, GCN_PARAMETERS parameters) { \
    return call(#set_in_executable, [&] { replace_in_executable(executable, node, operation); });      \
  }                                                                                                    \
  static_assert(true)

GCN_HIP_NODE(hipGraphAddKernelNode, hipGraphKernelNodeSetParams, hipGraphExecKernelNodeSetParams,
             (const KernelParameters* launch), launch_for_node(launch));
GCN_HIP_NODE(hipGraphAddMemcpyNode, hipGraphMemcpyNodeSetParams, hipGraphExecMemcpyNodeSetParams,
             (const CopyParameters* copy), copy_for_node(Copy::of(given(copy, "the description"))));
GCN_HIP_NODE(hipDrvGraphAddMemcpyNode, hipDrvGraphMemcpyNodeSetParams, hipDrvGraphExecMemcpyNodeSetParams,
             (const void* copy), copy_for_node(driver_copy(copy)));
GCN_HIP_NODE(hipGraphAddMemcpyNode1D, hipGraphMemcpyNodeSetParams1D, hipGraphExecMemcpyNodeSetParams1D,
             (void* to, const void* from, size_t size, CopyKind kind),
             copy_for_node(Copy::of(to, from, size, kind)));
GCN_HIP_NODE(hipGraphAddMemcpyNodeToSymbol, hipGraphMemcpyNodeSetParamsToSymbol,
             hipGraphExecMemcpyNodeSetParamsToSymbol,
             (const void* symbol, const void* from, size_t size, size_t offset, CopyKind kind),
             copy_for_node(copy_to_symbol(symbol, from, size, offset, kind)));
GCN_HIP_NODE(hipGraphAddMemcpyNodeFromSymbol, hipGraphMemcpyNodeSetParamsFromSymbol,
             hipGraphExecMemcpyNodeSetParamsFromSymbol,
             (void* to, const void* symbol, size_t size, size_t offset, CopyKind kind),
             copy_for_node(copy_from_symbol(to, symbol, size, offset, kind)));
GCN_HIP_NODE(hipGraphAddMemsetNode, hipGraphMemsetNodeSetParams, hipGraphExecMemsetNodeSetParams,
             (const FillParameters* fill), fill_for_node(fill));
GCN_HIP_NODE(hipGraphAddHostNode, hipGraphHostNodeSetParams, hipGraphExecHostNodeSetParams,
             (const HostFunctionParameters* function), function_for_node(function));
GCN_HIP_NODE(hipGraphAddEventRecordNode, hipGraphEventRecordNodeSetEvent, hipGraphExecEventRecordNodeSetEvent,
             (Event * event), EventRecord{event_for_node(event)});
GCN_HIP_NODE(hipGraphAddEventWaitNode, hipGraphEventWaitNodeSetEvent, hipGraphExecEventWaitNodeSetEvent,
             (Event * event), EventWait{event_for_node(event)});

// These take the one context too.
GCN_HIP_SYNONYM(hipDrvGraphAddMemsetNode, hipGraphAddMemsetNode);
GCN_HIP_SYNONYM(hipDrvGraphExecMemsetNodeSetParams, hipGraphExecMemsetNodeSetParams);

GCN_HIP_CALL hipGraphAddNode(Node** node, Graph* graph, Node* const* dependencies, size_t count,
                             NodeParameters* parameters) {
  return call(__func__, [&] { add_node(node, graph, dependencies, count, operation_for_node(parameters)); });
}
GCN_HIP_CALL hipGraphNodeSetParams(Node* node, NodeParameters* parameters) {
  return call(__func__, [&] {
    replace_with(parameters, [&](const auto& operation) { replace_operation(Node::from(node), operation); });
  });
}
GCN_HIP_CALL hipGraphExecNodeSetParams(ExecutableGraph* executable, Node* node, NodeParameters* parameters) {
  return call(__func__, [&] {
    replace_with(parameters,
                 [&](const auto& operation) { replace_in_executable(executable, node, operation); });
  });
}

GCN_HIP_CALL hipGraphAddEmptyNode(Node** node, Graph* graph, Node* const* dependencies, size_t count) {
  return call(__func__, [&] { add_node(node, graph, dependencies, count, Marker()); });
}

GCN_HIP_CALL hipGraphAddChildGraphNode(Node** node, Graph* graph, Node* const* dependencies, size_t count,
                                       Graph* child) {
  return call(__func__,
              [&] { add_node(node, graph, dependencies, count, ChildGraph{Graph::from(child).clone()}); });
}

GCN_HIP_CALL hipGraphExecChildGraphNodeSetParams(ExecutableGraph* executable, Node* node, Graph* child) {
  return call(__func__, [&] {
    ChildGraph& own = operation_of<ChildGraph>(ExecutableGraph::from(executable).node_for(node));
    require(std::ranges::equal(own.graph->nodes, Graph::from(child).nodes, {}, &Node::type, &Node::type),
            Status::InvalidValue, "the new graph has other nodes than the old");
    own.graph = Graph::from(child).clone();
  });
}

GCN_HIP_CALL hipGraphAddMemAllocNode(Node** node, Graph* graph, Node* const* dependencies, size_t count,
                                     AllocationParameters* parameters) {
  return call(__func__, [&] { add_node(node, graph, dependencies, count, allocation_for_node(parameters)); });
}

GCN_HIP_CALL hipGraphAddMemFreeNode(Node** node, Graph* graph, Node* const* dependencies, size_t count,
                                    void* pointer) {
  return call(__func__,
              [&] { add_node(node, graph, dependencies, count, Free{allocation_to_free(pointer), true}); });
}
GCN_HIP_SYNONYM(hipDrvGraphAddMemFreeNode, hipGraphAddMemFreeNode);

GCN_HIP_CALL hipGraphKernelNodeGetParams(Node* node, KernelParameters* parameters) {
  return call(__func__, [&] {
    KernelLaunch& launch = operation_of<KernelLaunch>(Node::from(node));
    given(parameters) = launch.parameters;
    node->argument_pointers.clear();
    for (emu::Argument& argument : launch.request.arguments)
      node->argument_pointers.push_back(argument.bytes.data());
    parameters->arguments = node->argument_pointers.data();
  });
}

GCN_HIP_CALL hipGraphMemcpyNodeGetParams(Node* node, CopyParameters* parameters) {
  return call(__func__, [&] { given(parameters) = operation_of<Copy>(Node::from(node)).parameters; });
}
GCN_HIP_CALL hipGraphMemsetNodeGetParams(Node* node, FillParameters* parameters) {
  return call(__func__, [&] { given(parameters) = operation_of<Fill>(Node::from(node)).parameters; });
}
GCN_HIP_CALL hipGraphHostNodeGetParams(Node* node, HostFunctionParameters* parameters) {
  return call(__func__, [&] { given(parameters) = operation_of<HostFunction>(Node::from(node)).parameters; });
}
GCN_HIP_CALL hipGraphMemAllocNodeGetParams(Node* node, AllocationParameters* parameters) {
  return call(__func__,
              [&] { given(parameters) = operation_of<GraphAllocation>(Node::from(node)).parameters; });
}
GCN_HIP_CALL hipGraphMemFreeNodeGetParams(Node* node, void** pointer) {
  return call(__func__, [&] { given(pointer) = operation_of<Free>(Node::from(node)).allocation->pointer(); });
}
GCN_HIP_CALL hipGraphChildGraphNodeGetGraph(Node* node, Graph** graph) {
  return call(__func__, [&] { given(graph) = operation_of<ChildGraph>(Node::from(node)).graph.get(); });
}
GCN_HIP_CALL hipGraphEventRecordNodeGetEvent(Node* node, Event** event) {
  return call(__func__, [&] { given(event) = operation_of<EventRecord>(Node::from(node)).event.get(); });
}
GCN_HIP_CALL hipGraphEventWaitNodeGetEvent(Node* node, Event** event) {
  return call(__func__, [&] { given(event) = operation_of<EventWait>(Node::from(node)).event.get(); });
}

GCN_HIP_CALL hipGraphNodeSetEnabled(ExecutableGraph* executable, Node* node, unsigned is_enabled) {
  return call(__func__, [&] { switchable_node(executable, node).is_enabled = is_enabled != 0; });
}
GCN_HIP_CALL hipGraphNodeGetEnabled(ExecutableGraph* executable, Node* node, unsigned* is_enabled) {
  return call(__func__, [&] { given(is_enabled) = switchable_node(executable, node).is_enabled; });
}

GCN_HIP_CALL hipGraphKernelNodeSetAttribute(Node* node, int attribute, const int* value) {
  return call(__func__, [&] {
    KernelLaunch& launch = operation_of<KernelLaunch>(Node::from(node));
    const size_t size = size_of_attribute(attribute);
    if (attribute == LaunchAttribute::kAccessWindow) check_access_window(&given(value, "the value"));
    std::memcpy(launch.attributes[attribute].data(), &given(value, "the value"), size);
    if (attribute == LaunchAttribute::kCooperative) launch.request.shape.is_cooperative = *value != 0;
  });
}

GCN_HIP_CALL hipGraphKernelNodeGetAttribute(Node* node, int attribute, int* value) {
  return call(__func__, [&] {
    const size_t size = size_of_attribute(attribute);
    std::memcpy(&given(value), operation_of<KernelLaunch>(Node::from(node)).attributes[attribute].data(),
                size);
  });
}

GCN_HIP_CALL hipGraphKernelNodeCopyAttributes(Node* from, Node* to) {
  return call(__func__, [&] {
    const KernelLaunch& source = operation_of<KernelLaunch>(Node::from(from));
    KernelLaunch& destination = operation_of<KernelLaunch>(Node::from(to));
    destination.attributes = source.attributes;
    destination.request.shape.is_cooperative = source.request.shape.is_cooperative;
  });
}

}  // namespace gcn::hip
