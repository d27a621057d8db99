// The module API refuses what is missing or malformed, and goes on working.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17 DEPENDS weights.code
 * TEST_NAMED: %t %t %T/weights.code
 * HIT_END
 */

#include "suite.h"

#include "weights.h"

int main(int argc, char** argv) {
  const char* path = codeObjectPath(argc, argv);
  hipModule_t module = loadModule(path);

  hipModule_t other = nullptr;
  const std::string junk(4096, 'x');
  HIPCHECK_API(hipModuleLoad(&other, "no/such/file.code"), hipErrorFileNotFound);
  CHECK_REFUSED(hipModuleLoad(nullptr, path));
  CHECK_REFUSED(hipModuleLoad(&other, nullptr));
  CHECK_REFUSED(hipModuleLoadData(&other, nullptr));
  CHECK_REFUSED(hipModuleLoadData(&other, junk.c_str()));
  CHECK_REFUSED(hipModuleLoadDataEx(&other, junk.c_str(), 0, nullptr, nullptr));

  hipFunction_t function = nullptr;
  HIPCHECK_API(hipModuleGetFunction(&function, module, "weig"), hipErrorNotFound);
  HIPCHECK_API(hipModuleGetFunction(&function, module, "slope"), hipErrorNotFound);
  CHECK_REFUSED(hipModuleGetFunction(nullptr, module, "weigh"));
  CHECK_REFUSED(hipModuleGetFunction(&function, module, nullptr));

  hipDeviceptr_t address{};
  size_t bytes = 0;
  HIPCHECK_API(hipModuleGetGlobal(&address, &bytes, module, "slopes"), hipErrorNotFound);
  CHECK_REFUSED(hipModuleGetGlobal(&address, &bytes, module, nullptr));

  checkWeigh(module);
  HIPCHECK(hipModuleUnload(module));
  passed();
}
