// What needs kernels but isn't portable enough for the suite. The CPU device's hipcc builds this.
#include <hip/hip_ext.h>
#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>
#if HIP_VERSION_MAJOR >= 7
#include <hip/hip_cooperative_groups.h>
#endif

#include <string>
#include <tuple>
#include <vector>

#include "support.h"

using Kernels = RuntimeTest;

__device__ int variable = 3;
texture<unsigned char, 1, hipReadModeNormalizedFloat> shades;

__global__ void store(char add, int* result) { *result = variable + add; }
__global__ void sample(float* result, float x) { *result = tex1D(shades, x); }

TEST_F(Kernels, TakeArgumentsThatAreSetUpOneByOne) {
  int* result = pinned_memory<int>(1);
  const char add = 4;
  const auto* kernel = reinterpret_cast<const void*>(store);
  EXPECT_EQ(hipLaunchByPtr(kernel), hipErrorMissingConfiguration);
  EXPECT_OK(hipConfigureCall(1, 1));
  EXPECT_OK(hipSetupArgument(&add, sizeof add, 0));
  EXPECT_OK(hipSetupArgument(&result, sizeof result, alignof(int*)));
  EXPECT_OK(hipLaunchByPtr(kernel));
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(*result, 7);
  EXPECT_STREQ(hipKernelNameRefByPtr(kernel, nullptr), "_Z5storecPi");
}

TEST_F(Kernels, InGraphsKeepTheirArgumentsAndSeeSymbolCopies) {
  int *result = pinned_memory<int>(1), value = 10, read_back = 0;
  char add = 1;
  void* arguments[] = {&add, &result};
  hipKernelNodeParams launch{};
  launch.func = reinterpret_cast<void*>(store);
  launch.kernelParams = arguments;
  hipGraph_t graph = nullptr;
  hipGraphNode_t in = nullptr, kernel = nullptr, out = nullptr;
  EXPECT_OK(hipGraphCreate(&graph, 0));
  EXPECT_OK(hipGraphAddMemcpyNodeToSymbol(&in, graph, nullptr, 0, &variable, &value, sizeof value,
                                          0, hipMemcpyDefault));
  EXPECT_OK(hipGraphAddKernelNode(&kernel, graph, &in, 1, &launch));
  EXPECT_OK(hipGraphAddMemcpyNodeFromSymbol(&out, graph, &in, 1, &read_back, &variable,
                                            sizeof value, 0, hipMemcpyDefault));
  add = 2;
  EXPECT_OK(hipGraphKernelNodeGetParams(kernel, &launch));
  EXPECT_OK(hipGraphKernelNodeSetParams(kernel, &launch));
  hipGraphExec_t executable = nullptr;
  EXPECT_OK(hipGraphInstantiateWithFlags(&executable, graph, 0));
  EXPECT_OK(hipGraphLaunch(executable, nullptr));
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(*result, 11);
  EXPECT_EQ(read_back, 10);
}

TEST_F(Kernels, FollowATextureReferenceThatChangesAfterBinding) {
  const unsigned char texels[] = {0, 51, 255};
  const hipChannelFormatDesc format = hipCreateChannelDesc<unsigned char>();
  hipArray* array = nullptr;
  float* results = pinned_memory<float>(2);
  EXPECT_OK(hipMallocArray(&array, &format, 3));
  EXPECT_OK(hipMemcpyHtoA(array, 0, texels, 3));
  EXPECT_OK(hipTexRefSetArray(&shades, array, HIP_TRSA_OVERRIDE_FORMAT));
  sample<<<1, 1>>>(results, 2);
  EXPECT_OK(hipTexRefSetFilterMode(&shades, hipFilterModeLinear));
  sample<<<1, 1>>>(results + 1, 2);
  EXPECT_OK(hipUnbindTexture(&shades));
  EXPECT_FLOAT_EQ(results[0], 1);
  EXPECT_NEAR(results[1], 0.6, 1e-6);
}

TEST_F(Kernels, OfABadShapeGetTheCodeOfTheVersion) {
  constexpr hipError_t kValue = hipErrorInvalidValue, kShape = hipErrorInvalidConfiguration;
  const auto* kernel = reinterpret_cast<const void*>(store);
  int* result = nullptr;
  char add = 0;
  void* arguments[] = {&add, &result};
  EXPECT_EQ(hipLaunchKernel(kernel, 0, 1, arguments, 0, nullptr),
            by_version(kValue, {{600, kShape}, {604, kValue}, {700, kShape}}));
  EXPECT_EQ(hipLaunchKernel(kernel, 1, 1025, arguments, 0, nullptr),
            by_version(kShape, {{505, kValue}, {700, kShape}}));
  EXPECT_EQ(hipLaunchKernel(kernel, 1 << 30, 4, arguments, 0, nullptr), kShape);
  EXPECT_EQ(hipLaunchKernel(kernel, 1, 1, arguments, 1 << 20, nullptr), kValue);

  hipLaunchParams empty{reinterpret_cast<void*>(store), 1, 0, arguments, 0, nullptr};
  EXPECT_OK(hipStreamCreate(&empty.stream));
  EXPECT_EQ(hipLaunchCooperativeKernelMultiDevice(&empty, 1, 0), kShape);
  EXPECT_EQ(hipExtLaunchMultiKernelMultiDevice(&empty, 1, 0), kShape);
  EXPECT_EQ(hipLaunchCooperativeKernel(kernel, 1, 1025, arguments, 0, nullptr), kShape);
  EXPECT_EQ(hipLaunchCooperativeKernel(kernel, 1, 1, arguments, 1 << 20, nullptr),
            by_version(kValue, {{603, hipErrorCooperativeLaunchTooLarge}}));
  EXPECT_EQ(hipFuncSetAttribute(kernel, hipFuncAttributeMaxDynamicSharedMemorySize, 1 << 20),
            by_version(hipSuccess, {{604, kValue}}));
}

TEST_F(Kernels, HaveSymbolsWhoseCopiesNeedADirection) {
  int value = 0;
  EXPECT_EQ(hipMemcpyFromSymbol(&value, HIP_SYMBOL(variable), sizeof value, 0, hipMemcpyDefault),
            by_version(hipSuccess, {{503, hipErrorInvalidMemcpyDirection}}));
}

#if TESTED_HIP >= 700
__global__ void meet(int* blocks) {
  cooperative_groups::this_grid().sync();
  atomicAdd(blocks, cooperative_groups::this_grid().is_valid());
}

TEST_F(Kernels, AreLaunchedWithAttributes) {
  int* blocks = pinned_memory<int>(1);
  void* arguments[] = {&blocks};
  hipLaunchAttribute attribute{};
  attribute.id = hipLaunchAttributeCooperative;
  attribute.val.cooperative = 1;
  hipLaunchConfig_t configuration{2, 1, 0, nullptr, &attribute, 1};
  EXPECT_OK(hipLaunchKernelEx(&configuration, meet, blocks));
  hipFunction_t function = nullptr;
  EXPECT_OK(hipGetFuncBySymbol(&function, reinterpret_cast<const void*>(meet)));
  const HIP_LAUNCH_CONFIG driver_style{3, 1, 1, 1, 1, 1, 0, nullptr, &attribute, 1};
  EXPECT_OK(hipDrvLaunchKernelEx(&driver_style, function, arguments, nullptr));
  configuration.numAttrs = 0;
  configuration.gridDim = 1;
  EXPECT_OK(hipLaunchKernelEx(&configuration, store, char{1}, pinned_memory<int>(1)));
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(*blocks, 5);
}
#endif

using Pair = long long __attribute__((ext_vector_type(2)));
extern "C" __device__ Pair __ockl_call_host_function(uint64_t, uint64_t, uint64_t, uint64_t,
                                                     uint64_t, uint64_t, uint64_t, uint64_t);

__global__ void call_host(uint64_t function, Pair* results) {
  results[threadIdx.x] = __ockl_call_host_function(function, threadIdx.x, 0, 0, 0, 0, 0, 7);
}

TEST_F(Kernels, CallHostFunctions) {
  void (*swap_ends)(uint64_t*, const uint64_t*) = [](uint64_t* out, const uint64_t* in) {
    out[0] = in[6];
    out[1] = in[0];
  };
  Pair* results = pinned_memory<Pair>(70);
  call_host<<<1, 70>>>(reinterpret_cast<uint64_t>(swap_ends), results);
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(+results[69].x, 7);
  EXPECT_EQ(+results[69].y, 69);
}

namespace {

hiprtcResult compile(const char* source, const char* expression, hiprtcProgram* program) {
  EXPECT_EQ(hiprtcCreateProgram(program, source, "a \"name\".cu", 0, nullptr, nullptr),
            HIPRTC_SUCCESS);
  EXPECT_EQ(hiprtcAddNameExpression(*program, expression), HIPRTC_SUCCESS);
  return hiprtcCompileProgram(*program, 0, nullptr);
}

}  // namespace

TEST_F(Kernels, CompiledAtRunTimeRunAPartialLastBlockAfterBeingUnloaded) {
  const char* source = "template <int N> __global__ void count(int* n) { atomicAdd(n, N); }";
  hiprtcProgram program = nullptr;
  ASSERT_EQ(compile(source, "count<2>", &program), HIPRTC_SUCCESS);
  const char* name = nullptr;
  size_t size = 0;
  EXPECT_EQ(hiprtcGetLoweredName(program, "count<2>", &name), HIPRTC_SUCCESS);
  EXPECT_EQ(hiprtcGetCodeSize(program, &size), HIPRTC_SUCCESS);
  std::vector<char> code(size);
  EXPECT_EQ(hiprtcGetCode(program, code.data()), HIPRTC_SUCCESS);

  hipModule_t module = nullptr;
  hipFunction_t function = nullptr;
  int* total = pinned_memory<int>(1);
  void* arguments[] = {&total};
  EXPECT_OK(hipModuleLoadData(&module, code.data()));
  EXPECT_OK(hipModuleGetFunction(&function, module, name));
  constexpr hipError_t kValue = hipErrorInvalidValue, kShape = hipErrorInvalidConfiguration;
  hipFunction_t nameless = nullptr;
  EXPECT_EQ(hipModuleGetFunction(&nameless, module, ""),
            by_version(hipErrorNotFound, {{505, kValue}}));
  EXPECT_EQ(hipModuleLaunchKernel(function, 0, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr),
            by_version(kValue, {{600, kShape}, {604, kValue}}));
  EXPECT_EQ(hipModuleLaunchKernel(function, 1, 1, 1, 1025, 1, 1, 0, nullptr, arguments, nullptr),
            by_version(kShape, {{505, kValue}}));
  Gate gate(nullptr);
  EXPECT_OK(hipExtModuleLaunchKernel(function, 70, 5, 1, 64, 2, 1, 0, nullptr, arguments, nullptr));
  EXPECT_OK(hipModuleLaunchCooperativeKernel(function, 1, 1, 1, 3, 1, 1, 0, nullptr, arguments));
  EXPECT_OK(hipModuleUnload(module));
  gate.open();
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(*total, (70 * 5 + 3) * 2);
}

#if TESTED_HIP >= 702
TEST_F(Kernels, AreFoundInALibrary) {
  hiprtcProgram program = nullptr;
  ASSERT_EQ(
      compile(R"(extern "C" __global__ void one(int* n) { *n = __cplusplus; })", "one", &program),
      HIPRTC_SUCCESS);
  size_t size = 0;
  EXPECT_EQ(hiprtcGetCodeSize(program, &size), HIPRTC_SUCCESS);
  std::vector<char> code(size);
  EXPECT_EQ(hiprtcGetCode(program, code.data()), HIPRTC_SUCCESS);

  hipLibrary_t library = nullptr, owner = nullptr;
  hipKernel_t kernel = nullptr, listed = nullptr;
  const char* name = nullptr;
  unsigned count = 0;
  hipJitOption* no_options = nullptr;  // A bare null fits two overloads.
  EXPECT_OK(hipLibraryLoadData(&library, code.data(), no_options, nullptr, 0, nullptr, nullptr, 0));
  EXPECT_OK(hipLibraryGetKernelCount(&count, library));
  EXPECT_OK(hipLibraryGetKernel(&kernel, library, "one"));
  EXPECT_OK(hipLibraryEnumerateKernels(&listed, 1, library));
  EXPECT_OK(hipKernelGetLibrary(&owner, kernel));
  EXPECT_OK(hipKernelGetName(&name, kernel));
  EXPECT_EQ(std::tuple(count, listed, owner), std::tuple(1U, kernel, library));
  EXPECT_STREQ(name, "one");
  EXPECT_OK(hipOccupancyAvailableDynamicSMemPerBlock(&size, kernel, 4, 64));
  EXPECT_EQ(size, 16U << 10);
  int* standard = pinned_memory<int>(1);
  void* arguments[] = {&standard};
  EXPECT_OK(hipLaunchKernel(kernel, 1, 1, arguments, 0, nullptr));
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(*standard, 201703);
  EXPECT_OK(hipLibraryUnload(library));
  EXPECT_EQ(hipKernelGetName(&name, kernel), hipErrorInvalidHandle);
}
#endif

TEST_F(Kernels, CompiledAtRunTimeNeedNoIncludeForWhatAmdBuildsIn) {
  std::string source = "__global__ void k(float* x) { *x = __half2float(__float2half(*x));";
  if (TESTED_HIP >= 506) {
    source += "cooperative_groups::this_thread_block().sync(); *x = hip_bfloat16(*x);";
  }
  if (TESTED_HIP >= 600) source += "*x = hipCabsf(make_hipFloatComplex(*x, HIP_PI_F));";
  hiprtcProgram program = nullptr;
  EXPECT_EQ(compile((source + "}").c_str(), "k", &program), HIPRTC_SUCCESS);
  EXPECT_EQ(hiprtcDestroyProgram(&program), HIPRTC_SUCCESS);
}

TEST_F(Kernels, ThatDoNotCompileNameTheirLine) {
  hiprtcProgram program = nullptr;
  EXPECT_EQ(compile("\n__global__ void k() { nothing(); }", "k", &program),
            HIPRTC_ERROR_COMPILATION);
  size_t size = 0;
  EXPECT_EQ(hiprtcGetProgramLogSize(program, &size), HIPRTC_SUCCESS);
  std::string log(size, '\0');
  EXPECT_EQ(hiprtcGetProgramLog(program, log.data()), HIPRTC_SUCCESS);
  EXPECT_NE(log.find("a \"name\".cu:2:"), std::string::npos) << log;
}

__global__ void sample_levels(float* results, hipTextureObject_t texture) {
  results[0] = tex2D<float>(texture, 0.5F, 0.5F);
  results[1] = tex2DLod<float>(texture, 0.5F, 0.5F, 1.25F);
  results[2] = tex2DLod<float>(texture, 0.5F, 0.5F, 9);
  results[3] = tex2DGrad<float>(texture, 0.5F, 0.5F, {0.25F, 0}, {0, 0.1F});
}

TEST_F(Kernels, SampleTheLevelsOfAMipmap) {
  const hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  hipResourceDesc resource{};
  resource.resType = hipResourceTypeMipmappedArray;
  hipMipmappedArray_t& mipmap = resource.res.mipmap.mipmap;
  EXPECT_OK(hipMallocMipmappedArray(&mipmap, &format, {8, 4, 0}, 9, 0));
  hipArray_t array = nullptr;
  EXPECT_EQ(hipGetMipmappedArrayLevel(&array, mipmap, 4), hipErrorInvalidValue);
  for (unsigned level = 0; level < 4; ++level) {
    const size_t width = 8 >> level, height = std::max(4 >> level, 1), row = width * sizeof(float);
    const std::vector<float> texels(width * height, 10.0F * static_cast<float>(level + 1));
    EXPECT_OK(hipGetMipmappedArrayLevel(&array, mipmap, level));
    EXPECT_OK(hipMemcpy2DToArray(array, 0, 0, texels.data(), row, row, height, hipMemcpyDefault));
  }
  hipTextureDesc sampling{};
  sampling.normalizedCoords = 1;
  sampling.maxMipmapLevelClamp = 9;
  float* results = pinned_memory<float>(4);
  const auto sampled = [&](const hipResourceViewDesc* view = nullptr) {
    hipTextureObject_t texture = nullptr;
    EXPECT_OK(hipCreateTextureObject(&texture, &resource, &sampling, view));
    sample_levels<<<1, 1>>>(results, texture);
    EXPECT_OK(hipDestroyTextureObject(texture));
    return std::vector<float>(results, results + 4);
  };
  EXPECT_EQ(sampled(), (std::vector<float>{10, 20, 40, 20}));
  hipResourceViewDesc view{};
  view.firstMipmapLevel = 1;
  view.lastMipmapLevel = 2;
  EXPECT_EQ(sampled(&view), (std::vector<float>{20, 30, 30, 20}));
  sampling.mipmapFilterMode = hipFilterModeLinear;
  sampling.mipmapLevelBias = 0.5F;
  sampling.maxMipmapLevelClamp = 2;
  EXPECT_EQ(sampled(), (std::vector<float>{15, 27.5, 30, 25}));
  EXPECT_OK(hipFreeMipmappedArray(mipmap));
  EXPECT_EQ(hipFreeMipmappedArray(mipmap), hipErrorInvalidValue);
}
