// The kinds of graph node. Each can be added, read, changed in its graph, and changed in an
// instantiated graph.
#include "runtime/graphs/graph_nodes.h"

#include "runtime/devices/device.h"
#include "runtime/graphs/graph_exec.h"
#include "runtime/memory/copy.h"
#include "runtime/memory/fill.h"
#include "runtime/modules/launch.h"
#include "runtime/streams/event.h"

using namespace hit::runtime;

hipError_t hit::runtime::add_node(hipGraphNode_t* node, hipGraph_t graph,
                                  const hipGraphNode_t* dependencies, size_t count,
                                  const Maker& make) {
  return api([&] {
    require(node != nullptr);
    const OperationPtr operation = make();
    *node = get<Graph>(graph)->add(operation, dependencies, count).handle;
  });
}

namespace {

hipError_t set_node(hipGraphNode_t handle, const Maker& make) {
  return api([&] {
    const OperationPtr operation = make();
    const auto node = get<Node>(handle);
    require(node->operation->type() == operation->type());
    node->operation = operation;
  });
}

hipError_t set_executable_node(hipGraphExec_t executable, hipGraphNode_t node, const Maker& make) {
  return api([&] { replace_in_executable(executable, node, make()); });
}

Maker kernel_node(const hipKernelNodeParams* parameters) {
  return [=] { return std::make_shared<Launch>(current_device().ordinal, checked(parameters)); };
}

Maker copy_node(const hipMemcpy3DParms* parameters) {
  return [=] { return std::make_shared<Copy>(checked(parameters)); };
}

Maker copy_node(void* to, const void* from, size_t bytes, hipMemcpyKind kind) {
  return [=] { return std::make_shared<Copy>(to, from, bytes, kind); };
}

Maker to_symbol_node(const void* symbol, const void* from, size_t bytes, size_t offset,
                     hipMemcpyKind kind) {
  return [=] { return std::make_shared<Copy>(copy_to_symbol(symbol, from, bytes, offset, kind)); };
}

Maker from_symbol_node(void* to, const void* symbol, size_t bytes, size_t offset,
                       hipMemcpyKind kind) {
  return [=] { return std::make_shared<Copy>(copy_from_symbol(to, symbol, bytes, offset, kind)); };
}

// A node may be made to copy nothing, but not be changed to.
Maker real_copy(Maker make) {
  return [make = std::move(make)] {
    OperationPtr operation = make();
    const hipMemcpy3DParms& p = static_cast<const Copy&>(*operation).parameters();
    require(p.extent.width != 0 && p.dstPtr.ptr != p.srcPtr.ptr);
    return operation;
  };
}

Maker fill_node(const hipMemsetParams* parameters) {
  return [=] {
    require(checked(parameters).dst != nullptr && parameters->height != 0);
    return std::make_shared<Fill>(*parameters);
  };
}

Maker host_node(const hipHostNodeParams* parameters) {
  return [=] { return std::make_shared<HostCall>(checked(parameters)); };
}

Maker event_node(hipGraphNodeType type, hipEvent_t event) {
  return [=] { return std::make_shared<EventOperation>(type, event); };
}

}  // namespace

hipError_t hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph,
                                 const hipGraphNode_t* dependencies, size_t count,
                                 const hipKernelNodeParams* parameters) {
  return add_node(node, graph, dependencies, count, kernel_node(parameters));
}

hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t node, const hipKernelNodeParams* parameters) {
  return set_node(node, kernel_node(parameters));
}

hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                           const hipKernelNodeParams* parameters) {
  return set_executable_node(executable, node, kernel_node(parameters));
}

hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t node, hipKernelNodeParams* parameters) {
  return api(
      [&] { checked(parameters) = operation_of<Launch>(node, hipGraphNodeTypeKernel).parameters; });
}

hipError_t hipGraphAddHostNode(hipGraphNode_t* node, hipGraph_t graph,
                               const hipGraphNode_t* dependencies, size_t count,
                               const hipHostNodeParams* parameters) {
  return add_node(node, graph, dependencies, count, host_node(parameters));
}

hipError_t hipGraphHostNodeSetParams(hipGraphNode_t node, const hipHostNodeParams* parameters) {
  return set_node(node, host_node(parameters));
}

hipError_t hipGraphExecHostNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                         const hipHostNodeParams* parameters) {
  return set_executable_node(executable, node, host_node(parameters));
}

hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams* parameters) {
  return api(
      [&] { checked(parameters) = operation_of<HostCall>(node, hipGraphNodeTypeHost).parameters; });
}

hipError_t hipGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph,
                                 const hipGraphNode_t* dependencies, size_t count,
                                 const hipMemsetParams* parameters) {
  return add_node(node, graph, dependencies, count, fill_node(parameters));
}

hipError_t hipGraphMemsetNodeSetParams(hipGraphNode_t node, const hipMemsetParams* parameters) {
  return set_node(node, fill_node(parameters));
}

hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                           const hipMemsetParams* parameters) {
  return set_executable_node(executable, node, fill_node(parameters));
}

hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams* parameters) {
  return api(
      [&] { checked(parameters) = operation_of<Fill>(node, hipGraphNodeTypeMemset).parameters; });
}

hipError_t hipGraphAddMemcpyNode(hipGraphNode_t* node, hipGraph_t graph,
                                 const hipGraphNode_t* dependencies, size_t count,
                                 const hipMemcpy3DParms* parameters) {
  return add_node(node, graph, dependencies, count, copy_node(parameters));
}

hipError_t hipGraphMemcpyNodeSetParams(hipGraphNode_t node, const hipMemcpy3DParms* parameters) {
  return set_node(node, copy_node(parameters));
}

hipError_t hipGraphExecMemcpyNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                           hipMemcpy3DParms* parameters) {
  return set_executable_node(executable, node, copy_node(parameters));
}

hipError_t hipGraphMemcpyNodeGetParams(hipGraphNode_t node, hipMemcpy3DParms* parameters) {
  return api(
      [&] { checked(parameters) = operation_of<Copy>(node, hipGraphNodeTypeMemcpy).parameters(); });
}

hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t* node, hipGraph_t graph,
                                   const hipGraphNode_t* dependencies, size_t count, void* to,
                                   const void* from, size_t bytes, hipMemcpyKind kind) {
  return add_node(node, graph, dependencies, count, copy_node(to, from, bytes, kind));
}

hipError_t hipGraphMemcpyNodeSetParams1D(hipGraphNode_t node, void* to, const void* from,
                                         size_t bytes, hipMemcpyKind kind) {
  return set_node(node, real_copy(copy_node(to, from, bytes, kind)));
}

hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t executable, hipGraphNode_t node,
                                             void* to, const void* from, size_t bytes,
                                             hipMemcpyKind kind) {
  return set_executable_node(executable, node, real_copy(copy_node(to, from, bytes, kind)));
}

hipError_t hipGraphAddMemcpyNodeToSymbol(hipGraphNode_t* node, hipGraph_t graph,
                                         const hipGraphNode_t* dependencies, size_t count,
                                         const void* symbol, const void* from, size_t bytes,
                                         size_t offset, hipMemcpyKind kind) {
  return add_node(node, graph, dependencies, count,
                  to_symbol_node(symbol, from, bytes, offset, kind));
}

hipError_t hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node, const void* symbol,
                                               const void* from, size_t bytes, size_t offset,
                                               hipMemcpyKind kind) {
  return set_node(node, real_copy(to_symbol_node(symbol, from, bytes, offset, kind)));
}

hipError_t hipGraphExecMemcpyNodeSetParamsToSymbol(hipGraphExec_t executable, hipGraphNode_t node,
                                                   const void* symbol, const void* from,
                                                   size_t bytes, size_t offset,
                                                   hipMemcpyKind kind) {
  return set_executable_node(executable, node,
                             real_copy(to_symbol_node(symbol, from, bytes, offset, kind)));
}

hipError_t hipGraphAddMemcpyNodeFromSymbol(hipGraphNode_t* node, hipGraph_t graph,
                                           const hipGraphNode_t* dependencies, size_t count,
                                           void* to, const void* symbol, size_t bytes,
                                           size_t offset, hipMemcpyKind kind) {
  return add_node(node, graph, dependencies, count,
                  from_symbol_node(to, symbol, bytes, offset, kind));
}

hipError_t hipGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void* to, const void* symbol,
                                                 size_t bytes, size_t offset, hipMemcpyKind kind) {
  return set_node(node, real_copy(from_symbol_node(to, symbol, bytes, offset, kind)));
}

hipError_t hipGraphExecMemcpyNodeSetParamsFromSymbol(hipGraphExec_t executable, hipGraphNode_t node,
                                                     void* to, const void* symbol, size_t bytes,
                                                     size_t offset, hipMemcpyKind kind) {
  return set_executable_node(executable, node,
                             real_copy(from_symbol_node(to, symbol, bytes, offset, kind)));
}

hipError_t hipGraphAddEventRecordNode(hipGraphNode_t* node, hipGraph_t graph,
                                      const hipGraphNode_t* dependencies, size_t count,
                                      hipEvent_t event) {
  return add_node(node, graph, dependencies, count, event_node(hipGraphNodeTypeEventRecord, event));
}

hipError_t hipGraphEventRecordNodeSetEvent(hipGraphNode_t node, hipEvent_t event) {
  return set_node(node, event_node(hipGraphNodeTypeEventRecord, event));
}

hipError_t hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t executable, hipGraphNode_t node,
                                               hipEvent_t event) {
  return set_executable_node(executable, node, event_node(hipGraphNodeTypeEventRecord, event));
}

hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t* event) {
  return api([&] {
    checked(event) = operation_of<EventOperation>(node, hipGraphNodeTypeEventRecord).handle;
  });
}

hipError_t hipGraphAddEventWaitNode(hipGraphNode_t* node, hipGraph_t graph,
                                    const hipGraphNode_t* dependencies, size_t count,
                                    hipEvent_t event) {
  return add_node(node, graph, dependencies, count, event_node(hipGraphNodeTypeWaitEvent, event));
}

hipError_t hipGraphEventWaitNodeSetEvent(hipGraphNode_t node, hipEvent_t event) {
  return set_node(node, event_node(hipGraphNodeTypeWaitEvent, event));
}

hipError_t hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t executable, hipGraphNode_t node,
                                             hipEvent_t event) {
  return set_executable_node(executable, node, event_node(hipGraphNodeTypeWaitEvent, event));
}

hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t* event) {
  return api([&] {
    checked(event) = operation_of<EventOperation>(node, hipGraphNodeTypeWaitEvent).handle;
  });
}

hipError_t hipGraphAddEmptyNode(hipGraphNode_t* node, hipGraph_t graph,
                                const hipGraphNode_t* dependencies, size_t count) {
  return add_node(node, graph, dependencies, count,
                  [] { return std::make_shared<Sequence>(hipGraphNodeTypeEmpty); });
}

hipError_t hipGraphAddChildGraphNode(hipGraphNode_t* node, hipGraph_t graph,
                                     const hipGraphNode_t* dependencies, size_t count,
                                     hipGraph_t child) {
  return api([&] {
    require(node != nullptr);
    const auto parent = get<Graph>(graph);
    // The clone comes first, since a graph may be given a copy of itself.
    std::unique_ptr<std::remove_pointer_t<hipGraph_t>, void (*)(const void*)> clone(
        clone_graph(*get<Graph>(child)), destroy_handle);
    Node& added =
        parent->add(std::make_shared<Sequence>(hipGraphNodeTypeGraph), dependencies, count);
    added.embed(clone.release());
    *node = added.handle;
  });
}

hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                               hipGraph_t child) {
  return set_executable_node(executable, node, [&] { return flatten_graph(*get<Graph>(child)); });
}

hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t* child) {
  return api([&] {
    checked(child) = get<Node>(node)->child;
    require(*child != nullptr);
  });
}

#ifdef HIT_DECLARES_hipDrvGraphAddMemcpyNode
namespace {

// It keeps what it was made from, to give that back.
struct DriverCopy final : Copy {
  explicit DriverCopy(const HIP_MEMCPY3D& given) : Copy(driver_copy(given)), given(given) {}
  const HIP_MEMCPY3D given;
};

Maker copy_node(const HIP_MEMCPY3D* parameters) {
  return [=] { return std::make_shared<DriverCopy>(checked(parameters)); };
}

template <class DriverParameters>
Maker driver_fill_node(const DriverParameters* given) {
  return [=] {
    hipMemsetParams parameters{};
    parameters.dst = checked(given).dst;
    parameters.pitch = given->pitch;
    parameters.value = given->value;
    parameters.elementSize = given->elementSize;
    parameters.width = given->width;
    parameters.height = given->height;
    return fill_node(&parameters)();
  };
}

}  // namespace

hipError_t hipDrvGraphAddMemcpyNode(hipGraphNode_t* node, hipGraph_t graph,
                                    const hipGraphNode_t* dependencies, size_t count,
                                    const HIP_MEMCPY3D* parameters, hipCtx_t context) {
  if (context == nullptr) return note_result(hipErrorInvalidValue);
  return add_node(node, graph, dependencies, count, copy_node(parameters));
}

#ifdef HIT_DECLARES_hipDrvGraphAddMemsetNode
hipError_t hipDrvGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph,
                                    const hipGraphNode_t* dependencies, size_t count,
                                    Parameter<hipDrvGraphAddMemsetNode, 4> parameters, hipCtx_t) {
  return add_node(node, graph, dependencies, count, driver_fill_node(parameters));
}
#endif

#ifdef HIT_DECLARES_hipDrvGraphMemcpyNodeGetParams
hipError_t hipDrvGraphMemcpyNodeSetParams(hipGraphNode_t node, const HIP_MEMCPY3D* parameters) {
  return set_node(node, copy_node(parameters));
}

hipError_t hipDrvGraphMemcpyNodeGetParams(hipGraphNode_t node, HIP_MEMCPY3D* parameters) {
  return api([&] {
    const auto& copy = operation_of<Copy>(node, hipGraphNodeTypeMemcpy);
    checked(parameters) = checked(dynamic_cast<const DriverCopy*>(&copy)).given;
  });
}
#endif

#ifdef HIT_DECLARES_hipDrvGraphExecMemcpyNodeSetParams
hipError_t hipDrvGraphExecMemcpyNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                              const HIP_MEMCPY3D* parameters, hipCtx_t) {
  return set_executable_node(executable, node, copy_node(parameters));
}

hipError_t hipDrvGraphExecMemsetNodeSetParams(
    hipGraphExec_t executable, hipGraphNode_t node,
    Parameter<hipDrvGraphExecMemsetNodeSetParams, 2> parameters, hipCtx_t) {
  return set_executable_node(executable, node, driver_fill_node(parameters));
}
#endif
#endif

#ifdef HIT_DECLARES_hipGraphAddNode
namespace {

Maker any_node(const hipGraphNodeParams* parameters) {
  return [=]() -> OperationPtr {
    const hipGraphNodeParams& p = checked(parameters);
    // clang-format off
    switch (p.type) {
      case hipGraphNodeTypeKernel: return kernel_node(&p.kernel)();
      case hipGraphNodeTypeMemcpy: return copy_node(&p.memcpy.copyParams)();
      case hipGraphNodeTypeMemset: return fill_node(&p.memset)();
      case hipGraphNodeTypeHost: return host_node(&p.host)();
      case hipGraphNodeTypeGraph: return flatten_graph(*get<Graph>(p.graph.graph));
      case hipGraphNodeTypeEmpty: return std::make_shared<Sequence>(p.type);
      case hipGraphNodeTypeWaitEvent: return event_node(p.type, p.eventWait.event)();
      case hipGraphNodeTypeEventRecord: return event_node(p.type, p.eventRecord.event)();
      default:
        require(p.type < hipGraphNodeTypeCount);
        unsupported("a graph node of type " + std::to_string(p.type));
    }
    // clang-format on
  };
}

bool is_child_graph(const hipGraphNodeParams* parameters) {
  return parameters != nullptr && parameters->type == hipGraphNodeTypeGraph;
}

}  // namespace

hipError_t hipGraphAddNode(hipGraphNode_t* node, hipGraph_t graph,
                           const hipGraphNode_t* dependencies, size_t count,
                           hipGraphNodeParams* parameters) {
  if (is_child_graph(parameters)) {
    return hipGraphAddChildGraphNode(node, graph, dependencies, count, parameters->graph.graph);
  }
  if (parameters != nullptr && parameters->type == hipGraphNodeTypeMemAlloc) {
    return hipGraphAddMemAllocNode(node, graph, dependencies, count, &parameters->alloc);
  }
  if (parameters != nullptr && parameters->type == hipGraphNodeTypeMemFree) {
    return hipGraphAddMemFreeNode(node, graph, dependencies, count, parameters->free.dptr);
  }
  return add_node(node, graph, dependencies, count, any_node(parameters));
}

#ifdef HIT_DECLARES_hipGraphNodeSetParams
hipError_t hipGraphNodeSetParams(hipGraphNode_t node, hipGraphNodeParams* parameters) {
  if (is_child_graph(parameters)) return api([] { unsupported("replacing a node's child graph"); });
  return set_node(node, any_node(parameters));
}

hipError_t hipGraphExecNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                     hipGraphNodeParams* parameters) {
  return set_executable_node(executable, node, any_node(parameters));
}
#endif
#endif
