// A module loads from a file, from memory, and from memory with options.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17 DEPENDS weights.code
 * TEST_NAMED: %t %t %T/weights.code
 * HIT_END
 */

#include "suite.h"

#include "weights.h"

int main(int argc, char** argv) {
  const char* path = codeObjectPath(argc, argv);
  const std::string image = readFile(path);

  trying("hipModuleLoad");
  hipModule_t module = loadModule(path);
  checkWeigh(module);
  HIPCHECK(hipModuleUnload(module));

  trying("hipModuleLoadData");
  HIPCHECK(hipModuleLoadData(&module, image.c_str()));
  checkWeigh(module);
  HIPCHECK(hipModuleUnload(module));

  trying("hipModuleLoadDataEx");
  hipJitOption option = hipJitOptionMaxRegisters;
  void* value = reinterpret_cast<void*>(64);
  HIPCHECK(hipModuleLoadDataEx(&module, image.c_str(), 1, &option, &value));
  checkWeigh(module);
  HIPCHECK(hipModuleUnload(module));
  passed();
}
