// Every load of one file has globals of its own, starting from their initial values.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17 DEPENDS weights.code
 * TEST_NAMED: %t %t %T/weights.code
 * HIT_END
 */

#include "suite.h"

#include "weights.h"

int main(int argc, char** argv) {
  const char* path = codeObjectPath(argc, argv);
  hipModule_t bystander = loadModule(path);
  for (int round = 0; round < 20; ++round) {
    trying("load %d", round);
    hipModule_t module = loadModule(path);
    Weights weights;
    weights.slope = 100 + round;
    replaceGlobal(module, "slope", Weights{}.slope, weights.slope);
    checkWeigh(module, weights);
    HIPCHECK(hipModuleUnload(module));
    checkWeigh(bystander);
  }
  HIPCHECK(hipModuleUnload(bystander));
  passed();
}
