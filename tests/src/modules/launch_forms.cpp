// A module's kernel takes its arguments as pointers or as one buffer, in three dimensions.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17 DEPENDS weights.code
 * TEST_NAMED: %t %t %T/weights.code
 * HIT_END
 */

#include "suite.h"

#include "weights.h"

struct Arguments {
  char small;
  double* out;
  short medium;
  double large;
};

int main(int argc, char** argv) {
  hipModule_t module = loadModule(codeObjectPath(argc, argv));
  hipFunction_t combine = nullptr;
  HIPCHECK(hipModuleGetFunction(&combine, module, "combine"));

  const dim3 grid(2, 3, 4);
  const dim3 block(5, 6, 7);
  const size_t threads = block.x * block.y * block.z;
  const auto expected = tabulate(grid.x * grid.y * grid.z * threads, [&](size_t i) {
    const size_t mirror = threads - 1 - i % threads;
    const size_t x = mirror % block.x, y = mirror / block.x % block.y,
                 z = mirror / block.x / block.y;
    const size_t blockY = i / threads / grid.x % grid.y;
    return 10.0 * x + 1000.0 * y + 0.125 * z + blockY;
  });

  for (const bool packed : {false, true}) {
    trying("%s", packed ? "one buffer" : "pointers");
    const DeviceArray<double> out(expected.size());
    Arguments arguments{10, out, 1000, 0.125};
    size_t bytes = sizeof arguments;
    void* pointers[] = {&arguments.small, &arguments.out, &arguments.medium, &arguments.large};
    void* buffer[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                      &bytes, HIP_LAUNCH_PARAM_END};
    HIPCHECK(hipModuleLaunchKernel(combine, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                   threads * sizeof(double), nullptr, packed ? nullptr : pointers,
                                   packed ? buffer : nullptr));
    CHECK_EQ(out.read(), expected);
  }
  HIPCHECK(hipModuleUnload(module));
  passed();
}
