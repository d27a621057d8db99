// Graphs as the program builds them: operations, and what each must wait for.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "runtime/streams/operation.h"

namespace hit::runtime {

class Graph;

// A graph's operations, which run one after another. Without any it is an empty node.
struct Sequence final : Operation {
  struct Part {
    OperationPtr operation;            // null if it is disabled
    std::vector<size_t> dependencies;  // positions among the earlier parts
  };

  explicit Sequence(hipGraphNodeType type) : type_(type) {}
  hipGraphNodeType type() const override { return type_; }
  void enqueue(Stream& stream) const override;

  std::vector<Part> parts;
  std::vector<std::shared_ptr<void>> user_objects;  // held until it has run

 private:
  hipGraphNodeType type_;
};

// Some references to a user object. The last to go runs the program's destructor.
struct Share {
  std::shared_ptr<void> resource;
  uint64_t count = 0;
};
using Shares = std::map<const void*, Share>;  // by the object's handle

struct Node : Object {
  using Attributes = std::map<int, hipKernelNodeAttrValue>;
  static constexpr hipError_t kBadHandle = hipErrorInvalidValue;
  void close() override;
  // Makes a clone the child.
  void embed(hipGraph_t clone);

  hipGraphNode_t handle = nullptr;
  hipGraphNode_t cloned_from = nullptr;
  Graph* graph = nullptr;  // outlives the node's handle
  OperationPtr operation;
  hipGraph_t child = nullptr;  // owned; if set, it takes the place of `operation`
  std::vector<Node*> dependencies;
  Attributes attributes;
};

class Graph : public Object {
 public:
  static constexpr hipError_t kBadHandle = hipErrorInvalidValue;
  void close() override;

  // Checks everything before it changes anything.
  Node& add(OperationPtr operation, const hipGraphNode_t* dependencies, size_t count);
  // Fails unless the handle is one of this graph's.
  Node& own_node(hipGraphNode_t handle) const;

  std::vector<Node*> nodes;  // in the order of adding; the handle table owns them
  Shares shares;
  hipGraphExec_t last_executable = nullptr;
  bool is_child = false;
  bool is_being_captured = false;
};

// For what may be done only with a graph that neither allocates nor frees.
void require_no_memory_nodes(const Graph& graph);
hipGraph_t clone_graph(const Graph& original);

}  // namespace hit::runtime
