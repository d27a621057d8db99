#include "memory_manager.h"

#include "test_common.h"

#if defined(__HIPCC__) || defined(__CUDACC__)
#error "This file tests the host compiler, so hipcc must not compile it"
#endif

void MemoryManager::allocate() {
  float* memory = nullptr;
  HIPCHECK(hipMalloc(&memory, bytes()));
  device_.reset(memory, [](float* unused) { HIPCHECK(hipFree(unused)); });
}

void MemoryManager::upload() const {
  HIPCHECK(hipMemcpy(device(), host.data(), bytes(), hipMemcpyHostToDevice));
}

void MemoryManager::download() {
  HIPCHECK(hipMemcpy(host.data(), device(), bytes(), hipMemcpyDeviceToHost));
}
