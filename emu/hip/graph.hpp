// Graphs of operations, and the copies of them that are launched.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "emu/hip/operation.hpp"

namespace gcn::hip {

struct Node {
  Node(Graph& owner, Operation what);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  /// Throws unless it is a node that exists.
  static Node& from(const Node* handle);
  /// A hipGraphNodeType.
  int type() const;

  Graph& graph;
  Operation operation;
  std::vector<Node*> dependencies;
  /// No other node ever has it. A clone keeps its original's as `origin`.
  uint64_t id;
  uint64_t origin = 0;
  bool is_enabled = true;
  /// What hipGraphKernelNodeGetParams hands out.
  std::vector<void*> argument_pointers;
};

/// Something of the host's that graphs keep alive.
struct UserObject {
  void release(unsigned count);

  HostFunctionParameters destroy;
  uint64_t references;
};

struct Graph {
  Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  /// Also from the handle of a child graph.
  static Graph& from(const Graph* handle);

  Node& add(Operation operation, std::span<Node* const> dependencies);
  void remove(Node& node);
  std::shared_ptr<Graph> clone() const;
  /// Null if no node was cloned from that one.
  Node* clone_of(const Node& original);
  /// Each after those that it depends on. Throws if there is a cycle.
  std::vector<const Node*> in_order() const;
  /// Hands all nodes to the scheduler. Gives a command that follows them all.
  host::CommandPointer schedule(const host::Commands& after) const;

  std::list<Node> nodes;
  /// With the number of references that it holds.
  std::map<std::shared_ptr<UserObject>, unsigned> user_objects;
};

/// A hipGraphExec_t.
struct ExecutableGraph {
  static ExecutableGraph& from(const ExecutableGraph* handle);
  /// Its own copy of a node of the graph that it was made from.
  Node& node_for(const Node* original) const;

  std::shared_ptr<Graph> graph;
  uint64_t flags = 0;
  /// Its launches follow each other, on whatever streams.
  std::shared_ptr<Event> last_launch;
};

}  // namespace gcn::hip
