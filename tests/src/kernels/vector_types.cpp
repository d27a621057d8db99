// The host and the device agree on the layout of vector types, in memory and as arguments.

/* HIT_START
 * BUILD: %t %s HIPCC_OPTIONS -std=c++17
 * TEST: %t
 * HIT_END
 */

#include "suite.h"

__global__ void mix(const uchar4* bytes, const float3* triples, double2 weights, int4* out) {
  const uchar4 b = bytes[threadIdx.x];
  const float3 t = triples[threadIdx.x];
  out[threadIdx.x] = make_int4(b.x + t.z, b.y + t.y, b.z + t.x, b.w * weights.x + weights.y);
}

int main() {
  const size_t count = 33;
  const Bytes bytes = randomBits<uint8_t>(4 * count);
  const DeviceArray<uint8_t> deviceBytes(bytes);
  const DeviceArray<float3> triples(
      tabulate(count, [](float i) { return make_float3(i, 2 * i, 3 * i); }));
  const DeviceArray<int> out(4 * count);
  mix<<<1, count>>>(reinterpret_cast<uchar4*>(deviceBytes.get()), triples, make_double2(10, -7),
                    reinterpret_cast<int4*>(out.get()));
  CHECK_EQ(out.read(), tabulate(out.size(), [&](int i) {
             return i % 4 == 3 ? bytes[i] * 10 - 7 : bytes[i] + (3 - i % 4) * (i / 4);
           }));
  passed();
}
