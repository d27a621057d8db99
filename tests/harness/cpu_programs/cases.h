// Runs the case that the command line names, so that one compilation serves many tests.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>
#include <functional>
#include <map>
#include <string>

inline int* deviceInts(size_t count) {
  int* memory = nullptr;
  if (hipMallocManaged(&memory, count * sizeof(int)) != hipSuccess) std::abort();
  for (size_t i = 0; i < count; ++i) memory[i] = 0;
  return memory;
}

// Each case gets 1024 zeroed ints. Prints as many of them as the second argument asks for.
inline int runCase(int argc, char** argv,
                   const std::map<std::string, std::function<void(int*)>>& cases) {
  int* data = deviceInts(1024);
  cases.at(argv[1])(data);
  if (hipGetLastError() != hipSuccess || hipDeviceSynchronize() != hipSuccess) return 2;
  for (int i = 0; argc > 2 && i < std::stoi(argv[2]); ++i) std::printf("%d ", data[i]);
  return 0;
}
