// What needs kernels but isn't portable enough for the suite. The CPU device's hipcc builds this.
#include <hip/hip_ext.h>
#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>

#include <string>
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
  Gate gate(nullptr);
  EXPECT_OK(hipExtModuleLaunchKernel(function, 70, 5, 1, 64, 2, 1, 0, nullptr, arguments, nullptr));
  EXPECT_OK(hipModuleLaunchCooperativeKernel(function, 1, 1, 1, 3, 1, 1, 0, nullptr, arguments));
  EXPECT_OK(hipModuleUnload(module));
  gate.open();
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(*total, (70 * 5 + 3) * 2);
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
