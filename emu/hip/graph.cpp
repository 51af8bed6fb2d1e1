#include "emu/hip/graph.hpp"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "emu/hip/device.hpp"

namespace gcn::hip {
namespace {

/// Those that exist, which may be parts of other objects.
template <class Object>
std::unordered_set<const Object*>& existing() {
  static std::unordered_set<const Object*> objects;
  return objects;
}

template <class Object>
Object& existing_at(const Object* handle, const char* noun) {
  require(existing<Object>().contains(handle), Status::InvalidValue, "the {} is {}", noun,
          handle == nullptr ? "null" : "destroyed, or none");
  return *const_cast<Object*>(handle);
}

}  // namespace

Node::Node(Graph& owner, Operation what) : graph(owner), operation(std::move(what)) {
  static uint64_t last_id = 0;
  id = ++last_id;
  existing<Node>().insert(this);
}

Node::~Node() {
  existing<Node>().erase(this);
  // The last graph that has an allocation frees it.
  const auto* own = std::get_if<GraphAllocation>(&operation);
  if (own != nullptr && own->nodes.use_count() == 1) forget(*own->allocation);
}

Node& Node::from(const Node* handle) { return existing_at(handle, "node"); }

int Node::type() const {
  // In the order of Operation's alternatives. HIP 5 counts from 1.
  constexpr std::array<int, std::variant_size_v<Operation>> kTypes{5, 0, 1, 2, 3, 4, 6, 7, 10, 11, 14};
  return kTypes[operation.index()] + (major_version() == 5 ? 1 : 0);
}

void UserObject::release(unsigned count) {
  if (references == 0 || (references -= std::min<uint64_t>(count, references)) != 0) return;
  host::Runtime::get().callbacks().post([function = destroy] { function.function(function.data); });
  Handles<UserObject>::remove(this);
}

Graph::Graph() { existing<Graph>().insert(this); }

Graph::~Graph() {
  existing<Graph>().erase(this);
  for (const auto& [object, count] : user_objects) object->release(count);
}

Graph& Graph::from(const Graph* handle) { return existing_at(handle, "graph"); }

Node& Graph::add(Operation operation, std::span<Node* const> dependencies) {
  for (const Node* dependency : dependencies) {
    require(&Node::from(dependency).graph == this, Status::InvalidValue,
            "a dependency is a node of another graph");
  }
  require(std::unordered_set(dependencies.begin(), dependencies.end()).size() == dependencies.size(),
          Status::InvalidValue, "a dependency is given twice");
  Node& node = nodes.emplace_back(*this, std::move(operation));
  node.dependencies.assign(dependencies.begin(), dependencies.end());
  return node;
}

void Graph::remove(Node& node) {
  for (Node& other : nodes) std::erase(other.dependencies, &node);
  nodes.remove_if([&](const Node& each) { return &each == &node; });
}

std::shared_ptr<Graph> Graph::clone() const {
  auto copy = std::make_shared<Graph>();
  std::unordered_map<const Node*, Node*> clones;
  for (const Node& node : nodes) {
    Node& clone = *(clones[&node] = &copy->nodes.emplace_back(*copy, node.operation));
    clone.origin = node.id;
    if (auto* child = std::get_if<ChildGraph>(&clone.operation)) child->graph = child->graph->clone();
  }
  for (const Node& node : nodes) {
    for (const Node* dependency : node.dependencies)
      clones[&node]->dependencies.push_back(clones[dependency]);
  }
  copy->user_objects = user_objects;
  for (const auto& [object, count] : user_objects) object->references += count;
  return copy;
}

Node* Graph::clone_of(const Node& original) {
  const auto found = std::ranges::find(nodes, original.id, &Node::origin);
  return found != nodes.end() ? &*found : nullptr;
}

std::vector<const Node*> Graph::in_order() const {
  std::unordered_map<const Node*, std::vector<const Node*>> dependents;
  std::unordered_map<const Node*, size_t> waiting_for;
  std::vector<const Node*> order;
  for (const Node& node : nodes) {
    for (const Node* dependency : node.dependencies) dependents[dependency].push_back(&node);
    if ((waiting_for[&node] = node.dependencies.size()) == 0) order.push_back(&node);
  }
  for (size_t next = 0; next < order.size(); ++next) {
    for (const Node* dependent : dependents[order[next]]) {
      if (--waiting_for[dependent] == 0) order.push_back(dependent);
    }
  }
  require(order.size() == nodes.size(), Status::InvalidValue, "the graph has a cycle");
  return order;
}

host::CommandPointer Graph::schedule(const host::Commands& after) const {
  std::unordered_map<const Node*, host::CommandPointer> commands;
  host::Commands all = after;
  for (const Node* node : in_order()) {
    host::Commands own = node->dependencies.empty() ? after : host::Commands();
    for (const Node* dependency : node->dependencies) own.push_back(commands[dependency]);
    all.push_back(commands[node] = node->is_enabled ? hip::schedule(node->operation, std::move(own))
                                                    : hip::schedule(Marker(), std::move(own)));
  }
  return hip::schedule(Marker(), std::move(all));
}

ExecutableGraph& ExecutableGraph::from(const ExecutableGraph* handle) {
  return *Handles<ExecutableGraph>::get(handle, Status::InvalidValue, "executable graph");
}

Node& ExecutableGraph::node_for(const Node* original) const {
  Node* const own = graph->clone_of(Node::from(original));
  require(own != nullptr, Status::InvalidValue, "the node was not in the graph when that was instantiated");
  return *own;
}

}  // namespace gcn::hip
