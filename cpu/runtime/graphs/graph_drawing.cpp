// A graph in Graphviz's language.
#include <fstream>

#include "runtime/graphs/graph.h"
#include "runtime/memory/copy.h"
#include "runtime/modules/launch.h"

#ifdef HIT_DECLARES_hipGraphDebugDotPrint
using namespace hit::runtime;

namespace {

char side_of_copy(hipArray_const_t array, const void* pointer) {
  if (array != nullptr) return 'A';
  const auto owner = find_allocation(pointer);
  return owner && !owner->is_host() ? 'D' : 'H';
}

std::string label_of(const Operation& operation) {
  // clang-format off
  switch (operation.type()) {
    case hipGraphNodeTypeKernel: {
      const hipKernelNodeParams& p = static_cast<const Launch&>(operation).parameters;
      const auto text = [](dim3 d) {
        return std::to_string(d.x) + "x" + std::to_string(d.y) + "x" + std::to_string(d.z);
      };
      return "KERNEL\\n" + text(p.gridDim) + " blocks of " + text(p.blockDim);
    }
    case hipGraphNodeTypeMemcpy: {
      const hipMemcpy3DParms& p = static_cast<const Copy&>(operation).parameters();
      return std::string("MEMCPY\\n") + side_of_copy(p.srcArray, p.srcPtr.ptr) + "to" +
             side_of_copy(p.dstArray, p.dstPtr.ptr);
    }
    case hipGraphNodeTypeMemset: return "MEMSET";
    case hipGraphNodeTypeHost: return "HOST";
    case hipGraphNodeTypeGraph: return "GRAPH";
    case hipGraphNodeTypeWaitEvent: return "EVENT_WAIT";
    case hipGraphNodeTypeEventRecord: return "EVENT_RECORD";
    case hipGraphNodeTypeMemAlloc: return "MEM_ALLOC";
    case hipGraphNodeTypeMemFree: return "MEM_FREE";
    default: return "EMPTY";
  }
  // clang-format on
}

void draw(std::ostream& out, hipGraph_t handle) {
  const auto graph = get<Graph>(handle);
  out << "subgraph cluster_" << handle << " {\n";
  for (const Node* node : graph->nodes) {
    out << "n" << node->handle << " [label=\"" << label_of(*node->operation) << "\"];\n";
    if (node->child != nullptr) draw(out, node->child);
  }
  out << "}\n";
  for (const Node* node : graph->nodes) {
    for (const Node* before : node->dependencies) {
      out << "n" << before->handle << " -> n" << node->handle << ";\n";
    }
  }
}

}  // namespace

// The flags choose among details, of which there is one set here.
hipError_t hipGraphDebugDotPrint(hipGraph_t graph, const char* path, unsigned /*flags*/) {
  return api([&] {
    get<Graph>(graph);
    std::ofstream out(&checked(path));
    out << "digraph dot {\n";
    draw(out, graph);
    require(!(out << "}\n").flush().fail(), hipErrorOperatingSystem);
  });
}
#endif
