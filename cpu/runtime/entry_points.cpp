// Finding the runtime's own functions by name, as libraries do that must load on several versions.
#include <dlfcn.h>

#include "runtime/api.h"

using namespace hit::runtime;

#ifdef HIT_DECLARES_hipGetProcAddress
namespace {

constexpr uint64_t kDefaultSearch = 0, kPerThreadSearch = 2;  // 1 is for the null stream
constexpr int kFirstRenamingVersion = 600;

// Null if there is none. The dynamic loader has a lock of its own, so ours is released.
void* own_function(const std::string& name) {
  if (name.rfind("hip", 0) != 0) return nullptr;  // dlsym also searches what we depend on
  const Unlocked unlocked;
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&own_function), &self);
  void* library = dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  void* function = dlsym(library, name.c_str());
  dlclose(library);
  return function;
}

// Both enumerations of the status have 0 for "found" and 1 for "not found".
template <class Status>
hipError_t find_entry_point(const char* symbol, void** function, int version, uint64_t flags,
                            Status* status) {
  return api([&] {
    require(checked(symbol) != '\0' && function != nullptr && flags <= kPerThreadSearch);
    const std::string name = symbol;
    *function = flags == kPerThreadSearch ? own_function(name + "_spt") : nullptr;
    if (*function == nullptr)
      *function = own_function(name + (version >= kFirstRenamingVersion ? "R0600" : "R0000"));
    if (*function == nullptr) *function = own_function(name);
    if (status != nullptr) *status = static_cast<Status>(*function == nullptr);
    require(*function != nullptr);
  });
}

}  // namespace

hipError_t hipGetProcAddress(const char* symbol, void** function, int version, uint64_t flags,
                             hipDriverProcAddressQueryResult* status) {
  return find_entry_point(symbol, function, version, flags, status);
}

#ifdef HIT_DECLARES_hipGetDriverEntryPoint_spt
hipError_t hipGetDriverEntryPoint(const char* symbol, void** function, unsigned long long flags,
                                  hipDriverEntryPointQueryResult* status) {
  return find_entry_point(symbol, function, kFirstRenamingVersion, flags, status);
}

hipError_t hipGetDriverEntryPoint_spt(const char* symbol, void** function, unsigned long long flags,
                                      hipDriverEntryPointQueryResult* status) {
  return hipGetDriverEntryPoint(symbol, function,
                                flags == kDefaultSearch ? kPerThreadSearch : flags, status);
}
#endif
#endif
