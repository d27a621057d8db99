// Launches that are described by a configuration with a list of attributes.
#include "runtime/api.h"

using namespace hit::runtime;

#ifdef HIT_DECLARES_hipLaunchKernelExC
namespace {

// The other attributes that we know are hints about caches and scheduling.
template <class Configuration>
hipError_t read_attributes(const Configuration* configuration, bool& cooperative) {
  return api([&] {
    require(checked(configuration).numAttrs == 0 || configuration->attrs != nullptr);
    for (unsigned i = 0; i < configuration->numAttrs; ++i) {
      const hipLaunchAttribute& attribute = configuration->attrs[i];
      if (attribute.id == hipLaunchAttributeCooperative) {
        cooperative = attribute.val.cooperative != 0;
      } else if (attribute.id != hipLaunchAttributeAccessPolicyWindow &&
                 attribute.id != hipLaunchAttributePriority) {
        unsupported("launch attribute " + std::to_string(attribute.id));
      }
    }
  });
}

}  // namespace

hipError_t hipLaunchKernelExC(const hipLaunchConfig_t* configuration, const void* kernel,
                              void** arguments) {
  bool cooperative = false;
  if (const hipError_t error = read_attributes(configuration, cooperative)) return error;
  const hipLaunchConfig_t& c = *configuration;
  if (!cooperative)
    return hipLaunchKernel(kernel, c.gridDim, c.blockDim, arguments, c.dynamicSmemBytes, c.stream);
  if (c.dynamicSmemBytes > UINT32_MAX) return note_result(hipErrorInvalidValue);
  return hipLaunchCooperativeKernel(kernel, c.gridDim, c.blockDim, arguments,
                                    static_cast<unsigned>(c.dynamicSmemBytes), c.stream);
}

hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG* configuration, hipFunction_t function,
                                void** arguments, void** extra) {
  bool cooperative = false;
  if (const hipError_t error = read_attributes(configuration, cooperative)) return error;
  const HIP_LAUNCH_CONFIG& c = *configuration;
  if (!cooperative) {
    return hipModuleLaunchKernel(function, c.gridDimX, c.gridDimY, c.gridDimZ, c.blockDimX,
                                 c.blockDimY, c.blockDimZ, c.sharedMemBytes, c.hStream, arguments,
                                 extra);
  }
  if (extra != nullptr)
    return api([] { unsupported("a cooperative launch with a buffer of arguments"); });
  return hipModuleLaunchCooperativeKernel(function, c.gridDimX, c.gridDimY, c.gridDimZ, c.blockDimX,
                                          c.blockDimY, c.blockDimZ, c.sharedMemBytes, c.hStream,
                                          arguments);
}
#endif
