// Memory that a graph's nodes allocate and free. Its address is fixed when the node is made, and it
// counts against the device from a launch of that node until it is freed.
#pragma once

#include "runtime/memory/allocation.h"
#include "runtime/streams/operation.h"

namespace hit::runtime {

// These two are for a stream that is being captured. The first returns the address.
void* capture_allocation(Stream& stream, int device, size_t size);
void capture_free(Stream& stream, void* address);

// For hipFree and hipFreeAsync. Without a stream, it waits for the work that may use the memory.
void free_graph_memory(const AllocationPtr& allocation, Stream* stream);

// Whether it allocates or frees. A graph with such a node can't be cloned or embedded.
bool owns_memory(const Operation& operation);
// Before each launch of the operation. Fails if the last launch's memory is still allocated.
void prepare_memory(const Operation& operation, Stream& stream, bool frees_leftovers);

}  // namespace hit::runtime
