#include "runtime/modules/module.h"

#include <cstring>
#include <filesystem>

#include "runtime/devices/acting_gpu.h"
#include "runtime/devices/device.h"

namespace hit::runtime {
namespace {

// Clang splits `__managed__ T x` into the storage x.managed and a pointer x.
constexpr std::string_view kManagedSuffix = ".managed";

std::string managed_storage_name(const std::string& name) {
  return name + std::string(kManagedSuffix);
}

}  // namespace

Module::Module(int device, CodePtr code) : Object(device), code_(std::move(code)) {
  for (const exec::Global& global : code_->globals()) {
    if (global.size != 0) {
      variables_.push_back(
          adopt(Allocation::Kind::kVariable, device, global.address, global.size, code_));
      if (global.name.find(kManagedSuffix) == std::string::npos) {
        check::variable_named(global.address, global.size, global.name);
      }
    }
    if (const exec::Global* storage = code_->find_global(managed_storage_name(global.name))) {
      redirect_managed(global.name, storage->address);
    }
  }
}

void Module::close() {
  for (const auto& [name, function] : functions_) destroy_handle(function);
  for (const AllocationPtr& variable : variables_) release(variable);
}

hipFunction_t Module::find_function(const std::string& name) {
  if (const auto known = functions_.find(name); known != functions_.end()) return known->second;
  const exec::Kernel* kernel = code_->find_kernel(name);
  if (kernel == nullptr) return nullptr;
  const auto function = std::make_shared<Function>(device, code_, *kernel);
  function->module = handle;
  return functions_[name] = function->handle = make_handle<hipFunction_t>(function);
}

const exec::Global* Module::find_variable(const std::string& name) const {
  const exec::Global* storage = code_->find_global(managed_storage_name(name));
  return storage != nullptr ? storage : code_->find_global(name);
}

void Module::redirect_managed(const std::string& name, void* storage) const {
  if (const exec::Global* pointer = code_->find_global(name)) {
    std::memcpy(pointer->address, &storage, sizeof storage);
  }
}

hipModule_t load_module(int device, const std::function<CodePtr()>& load) {
  CodePtr code;
  try {
    const Unlocked unlocked;
    code = load();
  } catch (const exec::LoadError& error) {
    explain(error.what());
    const bool unreadable = error.cause == exec::LoadError::Cause::kUnreadableFile;
    fail(unreadable ? hipErrorFileNotFound : hipErrorInvalidImage);
  }
  const auto module = std::make_shared<Module>(device, code);
  return module->handle = make_handle<hipModule_t>(module);
}

hipModule_t load_module_for_device(const std::function<CodePtr()>& load) {
  hipModule_t handle = load_module(current_device().ordinal, load);
  const std::vector<exec::Kernel>& kernels = get<Module>(handle)->kernels();
  const std::string objection = kernels.empty() ? "" : objection_to_warps(kernels.front());
  if (objection.empty()) return handle;
  explain(objection);
  unload_module(handle);
  fail(hipErrorNoBinaryForGpu);
}

void unload_module(hipModule_t handle) {
  auto module = find<Module>(handle);
  destroy_handle(handle);
  const Unlocked unlocked;
  module.reset();
}

}  // namespace hit::runtime

using namespace hit::runtime;
using hit::exec::CodeObject;

hipError_t hipModuleLoad(hipModule_t* module, const char* path) {
  return api([&] {
    require(module != nullptr && checked(path) != '\0');
    std::error_code unreadable;  // the loader explains that
    require(std::filesystem::file_size(path, unreadable) != 0, rocm::kEmptyModuleFile);
    *module = load_module_for_device([&] { return CodeObject::from_file(path); });
  });
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return api([&] {
    require(module != nullptr && image != nullptr);
    *module = load_module_for_device([&] { return CodeObject::from_image(image); });
  });
}

// The options steer a just-in-time compiler. ROCm has none either, and ignores them.
hipError_t hipModuleLoadDataEx(hipModule_t* module, const void* image, unsigned /*option_count*/,
                               hipJitOption* /*options*/, void** /*values*/) {
  return hipModuleLoadData(module, image);
}

#ifdef HIT_DECLARES_hipModuleLoadFatBinary
hipError_t hipModuleLoadFatBinary(hipModule_t* module, const void* image) {
  return hipModuleLoadData(module, image);
}
#endif

#ifdef HIT_DECLARES_hipModuleGetFunctionCount
hipError_t hipModuleGetFunctionCount(unsigned* count, hipModule_t module) {
  return api([&] { checked(count) = get<Module>(module)->kernels().size(); });
}
#endif

hipError_t hipModuleUnload(hipModule_t module) {
  return api([&] {
    get_doomed<Module>(module, hipErrorNotFound);
    unload_module(module);
  });
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return api([&] {
    require(function != nullptr);
    require(checked(name) != '\0', rocm::kEmptyName);
    *function = get<Module>(module)->find_function(name);
    require(*function != nullptr, hipErrorNotFound);
  });
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* size, hipModule_t module,
                              const char* name) {
  return api([&] {
    require(checked(name) != '\0', rocm::kEmptyName);
    const hit::exec::Global* variable = get<Module>(module)->find_variable(name);
    require(variable != nullptr, hipErrorNotFound);
    if (address != nullptr) *address = variable->address;
    if (size != nullptr) *size = variable->size;
  });
}

// The host can reach the kernels' own reference, so there is no second copy to keep in step.
hipError_t hipModuleGetTexRef(textureReference** reference, hipModule_t module, const char* name) {
  return api([&] {
    require(reference != nullptr && name != nullptr);
    const hit::exec::Global* variable = get<Module>(module)->find_variable(name);
    require(variable != nullptr && variable->size == sizeof(textureReference), hipErrorNotFound);
    *reference = static_cast<textureReference*>(variable->address);
  });
}
