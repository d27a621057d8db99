// The host's side of weights.cpp.
#pragma once

#include "suite.h"

// The module's globals, with their initial values.
struct Weights {
  float scale = 1.5f;
  int slope = 2;
  short offset = -300;
  char nudge = 7;
};

// Each test gets the path of the code object as its argument.
inline const char* codeObjectPath(int argc, char** argv) {
  if (argc != 2) failed("usage: %s weights.code", argv[0]);
  return argv[1];
}

inline hipModule_t loadModule(const char* path) {
  makeContext();
  hipModule_t module = nullptr;
  HIPCHECK(hipModuleLoad(&module, path));
  return module;
}

// Runs the module's kernel, whose results show whether its globals hold `weights`.
inline void checkWeigh(hipModule_t module, const Weights& weights = {}) {
  hipFunction_t weigh = nullptr;
  HIPCHECK(hipModuleGetFunction(&weigh, module, "weigh"));

  unsigned count = 333;
  const auto inputs = randomBetween(count, -1000, 1000);
  const DeviceArray<int> values(inputs);
  int* memory = values;
  void* arguments[] = {&memory, &count};
  HIPCHECK(hipModuleLaunchKernel(weigh, blocksFor(count), 1, 1, kBlockSize, 1, 1, 0, nullptr,
                                 arguments, nullptr));

  const int constant = weights.offset + weights.nudge + static_cast<int>(4 * weights.scale);
  CHECK_EQ(values.read(), mapOnHost(inputs, [&](int x) { return weights.slope * x + constant; }));
}

template <typename T>
void replaceGlobal(hipModule_t module, const char* name, T expectedOld, T replacement) {
  trying("the global %s", name);
  hipDeviceptr_t address{};
  size_t bytes = 0;
  HIPCHECK(hipModuleGetGlobal(&address, &bytes, module, name));
  CHECK_EQ(bytes, sizeof(T));
  T old{};
  HIPCHECK(hipMemcpyDtoH(&old, address, bytes));
  CHECK_EQ(old, expectedOld);
  HIPCHECK(hipMemcpyHtoD(address, &replacement, bytes));
}
