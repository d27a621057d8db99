// Tiled matrix multiplication in two-dimensional blocks, on sizes that the tiles don't divide.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

constexpr int kTile = 16;
constexpr int kRows = 37, kInner = 50, kColumns = 21;

__global__ void multiply(const int* a, const int* b, int* product) {
  __shared__ int tileA[kTile][kTile];
  __shared__ int tileB[kTile][kTile + 1];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * kTile + y, column = blockIdx.x * kTile + x;
  int sum = 0;
  for (int start = 0; start < kInner; start += kTile) {
    tileA[y][x] = row < kRows && start + x < kInner ? a[row * kInner + start + x] : 0;
    tileB[y][x] = column < kColumns && start + y < kInner ? b[(start + y) * kColumns + column] : 0;
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += tileA[y][k] * tileB[k][x];
    __syncthreads();
  }
  if (row < kRows && column < kColumns) product[row * kColumns + column] = sum;
}

int main() {
  const auto a = randomBetween(kRows * kInner, -100, 100);
  const auto b = randomBetween(kInner * kColumns, -100, 100);
  const DeviceArray<int> deviceA(a), deviceB(b), product(kRows * kColumns);
  multiply<<<dim3(kColumns / kTile + 1, kRows / kTile + 1), dim3(kTile, kTile)>>>(deviceA, deviceB,
                                                                                  product);
  CHECK_EQ(product.read(), tabulate(product.size(), [&](size_t i) {
             int sum = 0;
             for (int k = 0; k < kInner; ++k)
               sum += a[i / kColumns * kInner + k] * b[k * kColumns + i % kColumns];
             return sum;
           }));
  passed();
}
