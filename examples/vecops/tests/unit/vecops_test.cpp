#include "vecops.h"

#include <gtest/gtest.h>
#include <hip/hip_runtime_api.h>

namespace {

template <typename T>
T* shared(T value) {
  T* place = nullptr;
  EXPECT_EQ(hipHostMalloc(&place, sizeof(T)), hipSuccess);
  *place = value;
  return place;
}

TEST(Saxpy, ScalesAndAdds) {
  float* y = shared(1.0f);
  vecops::saxpy(3, shared(2.0f), y, 1);
  ASSERT_EQ(hipDeviceSynchronize(), hipSuccess);
  EXPECT_EQ(*y, 7);
}

TEST(Sum, OfNothingLeavesTheTotal) {
  int* total = shared(5);
  vecops::sum(nullptr, 0, total);
  ASSERT_EQ(hipDeviceSynchronize(), hipSuccess);
  EXPECT_EQ(*total, 5);
}

}  // namespace
