// The classic test, written with test_common's own helpers and options.

/* HIT_START
 * BUILD: %t %s test_common.cpp HIPCC_OPTIONS -std=c++17
 * TEST: %t -N 1
 * TEST: %t -N 10013 --threadsPerBlock 100
 * TEST: %t -N 1M
 * HIT_END
 */

#include "suite.h"

int main(int argc, char** argv) {
  HipTest::parseStandardArguments(argc, argv, true);
  float *deviceA, *deviceB, *deviceSum, *a, *b, *sum;
  HipTest::initArrays(&deviceA, &deviceB, &deviceSum, &a, &b, &sum, N);
  const size_t bytes = N * sizeof(float);
  const unsigned blocks = HipTest::setNumBlocks(blocksPerCU, threadsPerBlock, N);

  HIPCHECK(hipMemcpy(deviceA, a, bytes, hipMemcpyHostToDevice));
  HIPCHECK(hipMemcpy(deviceB, b, bytes, hipMemcpyHostToDevice));
  for (const auto kernel : {HipTest::vectorADD<float>, HipTest::vectorADDReverse<float>}) {
    HIPCHECK(hipMemset(deviceSum, 0, bytes));
    hipLaunchKernelGGL(kernel, blocks, threadsPerBlock, 0, nullptr, deviceA, deviceB, deviceSum, N);
    HIPCHECK(hipMemcpy(sum, deviceSum, bytes, hipMemcpyDeviceToHost));
    HipTest::checkVectorADD(a, b, sum, N);
  }
  HipTest::freeArrays(deviceA, deviceB, deviceSum, a, b, sum, false);
  passed();
}
