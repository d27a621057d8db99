// Objects made with new in one kernel keep their dynamic types in the next.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

struct Shape {
  __device__ explicit Shape(int side) : side(side) {}
  __device__ virtual ~Shape() {}
  __device__ virtual int area() const = 0;
  int side;
};

struct Square : Shape {
  __device__ explicit Square(int side) : Shape(side) {}
  __device__ int area() const override { return side * side; }
};

struct Strip : Shape {
  __device__ Strip(int side, int* destroyed) : Shape(side), destroyed(destroyed) {}
  __device__ ~Strip() override { atomicAdd(destroyed, 1); }
  __device__ int area() const override { return 2 * side; }
  int* destroyed;
};

__global__ void create(Shape** shapes, int* destroyed) {
  const int i = globalIndex();
  shapes[i] = i % 3 == 0 ? static_cast<Shape*>(new Strip(i, destroyed)) : new Square(i);
}

__global__ void measureAndDelete(Shape** shapes, int* areas) {
  areas[globalIndex()] = shapes[globalIndex()]->area();
  delete shapes[globalIndex()];
}

int main() {
  const DeviceArray<Shape*> shapes(150);
  const DeviceArray<int> areas(150), destroyed(1, 0);
  create<<<2, 75>>>(shapes, destroyed);
  checkHostCallingLaunch(hipGetLastError());
  measureAndDelete<<<3, 50>>>(shapes, areas);
  CHECK_EQ(areas.read(), tabulate(150, [](int i) { return i % 3 == 0 ? 2 * i : i * i; }));
  CHECK_EQ(destroyed.read(), 50);
  passed();
}
