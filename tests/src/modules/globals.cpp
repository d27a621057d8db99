// A module's globals have their sizes and initial values, and its kernel sees what the host writes.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17 DEPENDS weights.code
 * TEST_NAMED: %t %t %T/weights.code
 * HIT_END
 */

#include "suite.h"

#include "weights.h"

int main(int argc, char** argv) {
  hipModule_t module = loadModule(codeObjectPath(argc, argv));
  const Weights initial;
  const Weights changed{-20.25f, 70001, 12345, 99};
  replaceGlobal(module, "nudge", initial.nudge, changed.nudge);
  replaceGlobal(module, "offset", initial.offset, changed.offset);
  replaceGlobal(module, "slope", initial.slope, changed.slope);
  replaceGlobal(module, "scale", initial.scale, changed.scale);
  checkWeigh(module, changed);
  HIPCHECK(hipModuleUnload(module));
  passed();
}
