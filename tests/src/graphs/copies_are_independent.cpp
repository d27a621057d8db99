// Executables, clones and child nodes are snapshots: they outlive changes to their original.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

#include "graph.h"

int main() {
  const DeviceArray<int> number(1, 0);
  hipGraph_t original = nullptr;
  HIPCHECK(hipGraphCreate(&original, 0));
  hipGraphNode_t one = addDigitNode(original, number, 1);
  addDigitNode(original, number, 2, {one});

  const Executable executable(original);

  hipGraph_t cloned = nullptr;
  hipGraphNode_t oneInClone = nullptr;
  HIPCHECK(hipGraphClone(&cloned, original));
  const Graph clone(cloned);
  HIPCHECK(hipGraphNodeFindInClone(&oneInClone, one, clone));
  HIPCHECK(hipGraphKernelNodeSetParams(oneInClone, DigitStep(number, 3)));

  const Graph parent;
  hipGraphNode_t before = addDigitNode(parent, number, 4);
  hipGraphNode_t child = nullptr;
  HIPCHECK(hipGraphAddChildGraphNode(&child, parent, &before, 1, original));
  addDigitNode(parent, number, 5, {child});

  HIPCHECK(hipGraphKernelNodeSetParams(one, DigitStep(number, 9)));
  HIPCHECK(hipGraphDestroy(original));

  executable.run();
  CHECK_EQ(number.read(), 12);
  Executable(clone).run();
  CHECK_EQ(number.read(), 12'32);
  Executable(parent).run();
  CHECK_EQ(number.read(), 12'32'4125);
  passed();
}
