// The bodies that the functions for every kind of node share.
#pragma once

#include <functional>

#include "runtime/graphs/graph.h"

namespace hit::runtime {

// Makes a node's operation, under the lock.
using Maker = std::function<OperationPtr()>;

hipError_t add_node(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                    size_t count, const Maker& make);

template <class Kind>
const Kind& operation_of(hipGraphNode_t handle, hipGraphNodeType type) {
  const Operation& operation = *get<Node>(handle)->operation;
  require(operation.type() == type);
  return static_cast<const Kind&>(operation);
}

}  // namespace hit::runtime
