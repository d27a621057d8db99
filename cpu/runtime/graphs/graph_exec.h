#pragma once

#include "runtime/graphs/graph.h"

namespace hit::runtime {

// A graph as it is now, in an order that respects its edges. Fails if it has a cycle.
OperationPtr flatten_graph(const Graph& graph);

// Changes what an instantiated graph does for one of the nodes that it was made from.
void replace_in_executable(hipGraphExec_t executable, hipGraphNode_t node, OperationPtr operation);

}  // namespace hit::runtime
