// Libraries. Here a library is a module on the current device, and its kernels are the functions.
#include "runtime/modules/module.h"

using namespace hit::runtime;

#ifdef HIT_DECLARES_hipLibraryLoadData
// The options steer a just-in-time compiler, or permit us not to copy the code.
hipError_t hipLibraryLoadData(hipLibrary_t* library, const void* image, hipJitOption*, void**,
                              unsigned, hipLibraryOption*, void**, unsigned) {
  return hipModuleLoadData(reinterpret_cast<hipModule_t*>(library), image);
}

hipError_t hipLibraryLoadFromFile(hipLibrary_t* library, const char* path, hipJitOption*, void**,
                                  unsigned, hipLibraryOption*, void**, unsigned) {
  return hipModuleLoad(reinterpret_cast<hipModule_t*>(library), path);
}

hipError_t hipLibraryUnload(hipLibrary_t library) {
  return hipModuleUnload(reinterpret_cast<hipModule_t>(library));
}

hipError_t hipLibraryGetKernel(hipKernel_t* kernel, hipLibrary_t library, const char* name) {
  return hipModuleGetFunction(reinterpret_cast<hipFunction_t*>(kernel),
                              reinterpret_cast<hipModule_t>(library), name);
}

hipError_t hipLibraryGetKernelCount(unsigned* count, hipLibrary_t library) {
  return api([&] { checked(count) = get<Module>(library)->kernels().size(); });
}
#endif

#ifdef HIT_DECLARES_hipLibraryEnumerateKernels
hipError_t hipLibraryEnumerateKernels(hipKernel_t* kernels, unsigned capacity,
                                      hipLibrary_t library) {
  return api([&] {
    require(kernels != nullptr);
    const auto module = get<Module>(library);
    for (size_t i = 0; i < capacity && i < module->kernels().size(); ++i) {
      kernels[i] = reinterpret_cast<hipKernel_t>(module->find_function(module->kernels()[i].name));
    }
  });
}

hipError_t hipKernelGetLibrary(hipLibrary_t* library, hipKernel_t kernel) {
  return api(
      [&] { checked(library) = reinterpret_cast<hipLibrary_t>(get<Function>(kernel)->module); });
}

hipError_t hipKernelGetName(const char** name, hipKernel_t kernel) {
  return api([&] { checked(name) = get<Function>(kernel)->kernel.name.c_str(); });
}
#endif
