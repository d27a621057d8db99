// Driver-style contexts. As in ROCm, a context only selects a device: it owns no resources.
#include <array>
#include <vector>

#include "runtime/devices/device.h"
#include "runtime/handles.h"
#include "runtime/thread_state.h"

using namespace hit::runtime;

namespace {

struct Context : Object {
  static constexpr hipError_t kBadHandle = hipErrorInvalidContext;
  Context(int ordinal, unsigned flags) : ordinal(ordinal), flags(flags) {}
  const int ordinal;
  const unsigned flags;
};

struct PrimaryContext {
  hipCtx_t handle = nullptr;
  int retained = 0;
};

std::array<PrimaryContext, kMaxDevices> primary_contexts;

std::vector<hipCtx_t>& context_stack() { return thread_state<std::vector<hipCtx_t>>(); }

PrimaryContext& primary_context(int device) {
  PrimaryContext& primary = primary_contexts[get_device(device).ordinal];
  if (primary.handle == nullptr) {
    primary.handle = make_handle<hipCtx_t>(std::make_shared<Context>(device, 0));
  }
  return primary;
}

// The top of the stack, unless hipSetDevice has since chosen another device.
hipCtx_t current_context() {
  const int device = current_device().ordinal;
  if (!context_stack().empty()) {
    const auto top = find<Context>(context_stack().back());
    if (top && top->ordinal == device) return context_stack().back();
  }
  return primary_context(device).handle;
}

void push_context(hipCtx_t context) {
  const int device = get<Context>(context)->ordinal;
  context_stack().push_back(context);
  set_current_device(device);
}

void pop_context() {
  if (!context_stack().empty()) context_stack().pop_back();
  if (context_stack().empty()) return;
  if (const auto top = find<Context>(context_stack().back())) {
    set_current_device(top->ordinal);
  }
}

hipError_t device_of_context(hipCtx_t context, int& device) {
  return api([&] { device = get<Context>(context)->ordinal; });
}

}  // namespace

hipError_t hipCtxCreate(hipCtx_t* context, unsigned flags, hipDevice_t device) {
  return api([&] {
    require(context != nullptr);
    *context = make_handle<hipCtx_t>(std::make_shared<Context>(get_device(device).ordinal, flags));
    push_context(*context);
  });
}

hipError_t hipCtxDestroy(hipCtx_t context) {
  return api([&] {
    require(context != nullptr);
    const int device = get<Context>(context)->ordinal;
    require(context != primary_context(device).handle, hipErrorInvalidContext);
    if (!context_stack().empty() && context_stack().back() == context) pop_context();
    destroy_handle(context);
  });
}

hipError_t hipCtxPushCurrent(hipCtx_t context) {
  return api([&] { push_context(context); });
}

hipError_t hipCtxPopCurrent(hipCtx_t* context) {
  return api([&] {
    require(!context_stack().empty(), hipErrorInvalidContext);
    if (context != nullptr) *context = current_context();
    pop_context();
  });
}

hipError_t hipCtxSetCurrent(hipCtx_t context) {
  return api([&] {
    if (context != nullptr) get<Context>(context);
    pop_context();
    if (context != nullptr) push_context(context);
  });
}

hipError_t hipCtxGetCurrent(hipCtx_t* context) {
  return api([&] { checked(context) = current_context(); });
}

hipError_t hipCtxGetFlags(unsigned* flags) {
  return api([&] { checked(flags) = get<Context>(current_context())->flags; });
}

hipError_t hipCtxGetDevice(hipDevice_t* device) { return hipGetDevice(device); }

hipError_t hipCtxSynchronize() { return hipDeviceSynchronize(); }

hipError_t hipCtxGetCacheConfig(hipFuncCache_t* config) { return hipDeviceGetCacheConfig(config); }

hipError_t hipCtxSetCacheConfig(hipFuncCache_t config) { return hipDeviceSetCacheConfig(config); }

hipError_t hipCtxGetSharedMemConfig(hipSharedMemConfig* config) {
  return hipDeviceGetSharedMemConfig(config);
}

hipError_t hipCtxSetSharedMemConfig(hipSharedMemConfig config) {
  return hipDeviceSetSharedMemConfig(config);
}

hipError_t hipCtxEnablePeerAccess(hipCtx_t peer, unsigned flags) {
  int device = 0;
  const hipError_t error = device_of_context(peer, device);
  return error != hipSuccess ? error : hipDeviceEnablePeerAccess(device, flags);
}

hipError_t hipCtxDisablePeerAccess(hipCtx_t peer) {
  int device = 0;
  const hipError_t error = device_of_context(peer, device);
  return error != hipSuccess ? error : hipDeviceDisablePeerAccess(device);
}

hipError_t hipDevicePrimaryCtxRetain(hipCtx_t* context, hipDevice_t device) {
  return api([&] {
    PrimaryContext& primary = primary_context(device);
    checked(context) = primary.handle;
    ++primary.retained;
  });
}

hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device) {
  return api([&] {
    PrimaryContext& primary = primary_context(device);
    if (primary.retained > 0) --primary.retained;
  });
}

hipError_t hipDevicePrimaryCtxGetState(hipDevice_t device, unsigned* flags, int* active) {
  return api([&] {
    checked(flags) = get_device(device).settings.flags;
    checked(active) = primary_context(device).retained > 0;
  });
}
