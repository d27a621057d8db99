// Compiling kernels while the program runs.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17 LINK_OPTIONS -lhiprtc
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "program.h"

constexpr char kSource[] = R"(
#include "offset.h"
template <int kSlope>
__global__ void line(int* values) {
  values[threadIdx.x] = kSlope * values[threadIdx.x] + kOffset + EXTRA;
}
)";

// Source compiled at run time uses a header and a macro given with it, and a template by name.
void checkGoodSource() {
  const Program program(kSource, "offset.h", "constexpr int kOffset = 500;\n");
  const std::pair<const char*, int> kernels[] = {{"line<3>", 3}, {"line<-7>", -7}};
  for (const auto& kernel : kernels) RTC_CHECK(hiprtcAddNameExpression(program, kernel.first));
  hipModule_t module = program.compileAndLoad({"-DEXTRA=20"});

  for (const auto& kernel : kernels) {
    trying("%s", kernel.first);
    const char* symbol = nullptr;
    hipFunction_t function = nullptr;
    RTC_CHECK(hiprtcGetLoweredName(program, kernel.first, &symbol));
    HIPCHECK(hipModuleGetFunction(&function, module, symbol));

    const DeviceArray<int> values(countUp(99));
    int* memory = values;
    void* arguments[] = {&memory};
    HIPCHECK(hipModuleLaunchKernel(function, 1, 1, 1, 99, 1, 1, 0, nullptr, arguments, nullptr));
    CHECK_EQ(values.read(), tabulate(99, [&](int i) { return kernel.second * i + 520; }));
  }
  HIPCHECK(hipModuleUnload(module));
}

// Source with a mistake doesn't compile, and the log names the mistake.
void checkBadSource() {
  const Program program("__global__ void broken(int* out) { *out = neverDeclared; }\n");
  CHECK_EQ(hiprtcCompileProgram(program, 0, nullptr), HIPRTC_ERROR_COMPILATION);
  if (program.log().find("neverDeclared") == std::string::npos) {
    failed("the log doesn't name the mistake:\n%s", program.log().c_str());
  }
}

int main() {
  checkGoodSource();
  checkBadSource();
  passed();
}
