// The standard kernels and checkers, as a Catch2 test uses them.

/* HIT_START
 * BUILD: %t %s
 * TEST_CASES: %t
 * HIT_END
 */

#include <hip_test_checkers.hh>
#include <hip_test_common.hh>
#include <hip_test_kernels.hh>

TEMPLATE_TEST_CASE("Unit_vectorADD", "", int, float) {
  const size_t count = GENERATE(1, 1000, 100003);
  const size_t bytes = count * sizeof(TestType);
  TestType *deviceA, *deviceB, *deviceSum, *a, *b, *sum;
  HipTest::initArrays(&deviceA, &deviceB, &deviceSum, &a, &b, &sum, count);
  HipTest::checkVectorADD(a, b, sum, count, /*expectMatch=*/false);

  HIP_CHECK(hipMemcpy(deviceA, a, bytes, hipMemcpyHostToDevice));
  HIP_CHECK(hipMemcpy(deviceB, b, bytes, hipMemcpyHostToDevice));
  const unsigned blocks = HipTest::setNumBlocks(4, 128, count);
  HipTest::vectorADD<<<blocks, 128>>>(deviceA, deviceB, deviceSum, count);
  HIP_CHECK(hipGetLastError());
  HIP_CHECK(hipMemcpy(sum, deviceSum, bytes, hipMemcpyDeviceToHost));

  HipTest::checkVectorADD(a, b, sum, count);
  HipTest::freeArrays(deviceA, deviceB, deviceSum, a, b, sum, false);
}

TEST_CASE("Unit_vector_square_InPlaceInHostVisibleMemory") {
  const LinearAllocs kind = GENERATE(LinearAllocs::mallocAndRegister, LinearAllocs::hipHostMalloc,
                                     LinearAllocs::hipMallocManaged);
  const int count = 300;
  const LinearAllocGuard<int> values(kind, count * sizeof(int));
  for (int i = 0; i < count; ++i) values.host_ptr()[i] = i;

  HipTest::vector_square<<<2, 64>>>(values.ptr(), values.ptr(), count);
  HIP_CHECK(hipDeviceSynchronize());

  for (int i = 0; i < count; ++i) REQUIRE(values.host_ptr()[i] == i * i);
}
