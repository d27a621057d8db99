#include "runtime/graphs/graph_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <map>

#include "runtime/devices/device.h"
#include "runtime/graphs/capture.h"
#include "runtime/graphs/graph_nodes.h"

namespace hit::runtime {

#ifdef HIT_DECLARES_hipGraphAddMemAllocNode
namespace {

struct GraphMemory;
using GraphMemoryPtr = std::shared_ptr<GraphMemory>;

struct GraphUsage {
  uint64_t now = 0, most_used = 0, most_reserved = 0;
};

GraphUsage graph_usage[kMaxDevices];
auto& graph_memories = *new std::map<const void*, std::weak_ptr<GraphMemory>>;

struct GraphMemory : std::enable_shared_from_this<GraphMemory> {
  GraphMemory(int device, size_t size)
      : allocation(allocate(Allocation::Kind::kGraph, device, size)) {}
  GraphMemory(const GraphMemory&) = delete;
  GraphMemory& operator=(const GraphMemory&) = delete;
  ~GraphMemory() {
    graph_memories.erase(allocation->start);
    release(allocation);
  }

  bool is_allocated() const { return charge != nullptr; }

  void allocate_in(Stream& stream) {
    charge = std::make_unique<Charge>(allocation->device, allocation->size);
    self = shared_from_this();
    GraphUsage& usage = graph_usage[allocation->device];
    usage.now += allocation->size;
    usage.most_used = std::max(usage.most_used, usage.now);
    usage.most_reserved = std::max(usage.most_reserved, usage.now);
    stream.enqueue([kept = allocation, peers = peers, call = call] {
      check::set_caller(call);
      check::allocated(check::Memory::kDevice, kept->start, kept->size, kept->device);
      check::opened_to_peers(kept->start, peers);
    });
  }

  // The caller must hold this object.
  void free_in(Stream* stream) {
    require(is_allocated());
    graph_usage[allocation->device].now -= allocation->size;
    charge = nullptr;
    self = nullptr;
    const auto discard = [kept = allocation] { madvise(kept->start, kept->size, MADV_DONTNEED); };
    if (stream == nullptr) {
      check::freed(allocation->start);
      return discard();
    }
    stream->enqueue([discard, start = allocation->start, call = check::caller()] {
      check::freed_in_order(call, start);
      discard();
    });
  }

  const AllocationPtr allocation;
  const check::TraceId call = check::caller();
  uint32_t peers = 0;
  bool has_freeing_node = false;
  std::unique_ptr<Charge> charge;
  GraphMemoryPtr self;  // While it is allocated, it outlives its graph.
};

GraphMemoryPtr graph_memory_at(const void* address) {
  const auto entry = graph_memories.find(address);
  require(entry != graph_memories.end());
  return entry->second.lock();
}

struct Allocate final : Operation {
  explicit Allocate(const hipMemAllocNodeParams& given) : parameters(given) {
    const hipMemLocation& home = given.poolProps.location;
    require(given.bytesize != 0 && given.poolProps.allocType == hipMemAllocationTypePinned);
    require(given.accessDescCount == 0 || given.accessDescs != nullptr);
    memory = std::make_shared<GraphMemory>(device_named_by(home), given.bytesize);
    for (size_t i = 0; i < given.accessDescCount; ++i) {
      memory->peers |= 1U << device_named_by(given.accessDescs[i].location);
    }
    graph_memories[memory->allocation->start] = memory;
    parameters.dptr = memory->allocation->start;
  }
  hipGraphNodeType type() const override { return hipGraphNodeTypeMemAlloc; }
  void enqueue(Stream& stream) const override { memory->allocate_in(stream); }

  hipMemAllocNodeParams parameters;  // As in ROCm, its accessDescs is the program's own pointer.
  GraphMemoryPtr memory;
};

struct Free final : Operation {
  explicit Free(const void* address) : memory(graph_memory_at(address)) {
    require(!memory->has_freeing_node);
    memory->has_freeing_node = true;
  }
  Free(const Free&) = delete;
  Free& operator=(const Free&) = delete;
  ~Free() override { memory->has_freeing_node = false; }
  hipGraphNodeType type() const override { return hipGraphNodeTypeMemFree; }
  void enqueue(Stream& stream) const override { memory->free_in(&stream); }

  const GraphMemoryPtr memory;
};

uint64_t& usage_figure(int device, hipGraphMemAttributeType attribute) {
  GraphUsage& usage = graph_usage[get_device(device).ordinal];
  if (attribute == hipGraphMemAttrUsedMemHigh) return usage.most_used;
  if (attribute == hipGraphMemAttrReservedMemHigh) return usage.most_reserved;
  require(attribute == hipGraphMemAttrUsedMemCurrent ||
          attribute == hipGraphMemAttrReservedMemCurrent);
  return usage.now;
}

}  // namespace

void* capture_allocation(Stream& stream, int device, size_t size) {
  hipMemAllocNodeParams parameters{};
  parameters.poolProps.allocType = hipMemAllocationTypePinned;
  parameters.poolProps.location = {hipMemLocationTypeDevice, device};
  parameters.bytesize = size;
  const auto operation = std::make_shared<Allocate>(parameters);
  submit(stream, operation);
  return operation->parameters.dptr;
}

void capture_free(Stream& stream, void* address) {
  submit(stream, std::make_shared<Free>(address));
}

void free_graph_memory(const AllocationPtr& allocation, Stream* stream) {
  const auto memory = graph_memory_at(allocation->start);
  if (stream == nullptr) synchronize_device(kNoDevice);
  memory->free_in(stream);
}

bool owns_memory(const Operation& operation) {
  return operation.type() == hipGraphNodeTypeMemAlloc ||
         operation.type() == hipGraphNodeTypeMemFree;
}

void prepare_memory(const Operation& operation, Stream& stream, bool frees_leftovers) {
  if (operation.type() != hipGraphNodeTypeMemAlloc) return;
  GraphMemory& memory = *static_cast<const Allocate&>(operation).memory;
  if (!memory.is_allocated()) return;
  require(frees_leftovers);
  memory.free_in(&stream);
}

#else  // This HIP has no such nodes.

void* capture_allocation(Stream& stream, int /*device*/, size_t /*size*/) {
  refuse_to_capture(stream, "allocation in stream order");
}
void capture_free(Stream& stream, void* /*address*/) {
  refuse_to_capture(stream, "allocation in stream order");
}
void free_graph_memory(const AllocationPtr& /*allocation*/, Stream* /*stream*/) {
  fail(hipErrorInvalidValue);
}
bool owns_memory(const Operation& /*operation*/) { return false; }
void prepare_memory(const Operation& /*operation*/, Stream& /*stream*/, bool /*frees_leftovers*/) {}

#endif

}  // namespace hit::runtime

#ifdef HIT_DECLARES_hipGraphAddMemAllocNode
using namespace hit::runtime;

hipError_t hipGraphAddMemAllocNode(hipGraphNode_t* node, hipGraph_t graph,
                                   const hipGraphNode_t* dependencies, size_t count,
                                   hipMemAllocNodeParams* parameters) {
  return add_node(node, graph, dependencies, count, [&] {
    checked(parameters).dptr = nullptr;
    auto operation = std::make_shared<Allocate>(*parameters);
    parameters->dptr = operation->parameters.dptr;
    return operation;
  });
}

hipError_t hipGraphAddMemFreeNode(hipGraphNode_t* node, hipGraph_t graph,
                                  const hipGraphNode_t* dependencies, size_t count, void* address) {
  return add_node(node, graph, dependencies, count, [&] {
    require(count != 0 || dependencies == nullptr);
    return std::make_shared<Free>(address);
  });
}

#ifdef HIT_DECLARES_hipDrvGraphAddMemFreeNode
hipError_t hipDrvGraphAddMemFreeNode(hipGraphNode_t* node, hipGraph_t graph,
                                     const hipGraphNode_t* dependencies, size_t count,
                                     hipDeviceptr_t address) {
  return hipGraphAddMemFreeNode(node, graph, dependencies, count, address);
}
#endif

hipError_t hipGraphMemAllocNodeGetParams(hipGraphNode_t node, hipMemAllocNodeParams* parameters) {
  return api([&] {
    checked(parameters) = operation_of<Allocate>(node, hipGraphNodeTypeMemAlloc).parameters;
  });
}

hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void* address) {
  return api([&] {
    checked(static_cast<void**>(address)) =
        operation_of<Free>(node, hipGraphNodeTypeMemFree).memory->allocation->start;
  });
}

hipError_t hipDeviceGetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
                                         void* value) {
  return api([&] { checked(static_cast<uint64_t*>(value)) = usage_figure(device, attribute); });
}

// Only a high-water mark can be set, and only back.
hipError_t hipDeviceSetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
                                         void* value) {
  return api([&] {
    uint64_t& mark = usage_figure(device, attribute);
    require(&mark != &graph_usage[device].now && checked(static_cast<uint64_t*>(value)) == 0);
    mark = graph_usage[device].now;
  });
}

// No spare memory is kept.
hipError_t hipDeviceGraphMemTrim(int device) {
  return api([&] { get_device(device); });
}
#endif
