// The kernels that both PoCL and the CPU device run.
#define BLOCK 256
#define TILE 16
#define RADIUS 3
#define BINS 256

__kernel void reduce(__global const float* in, __global float* out, int count) {
  __local float partial[BLOCK];
  const unsigned self = get_local_id(0);
  const int i = get_global_id(0);
  partial[self] = i < count ? in[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (unsigned step = get_local_size(0) / 2; step > 0; step /= 2) {
    if (self < step) partial[self] += partial[self + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (self == 0) out[get_group_id(0)] = partial[0];
}

// Each block's running sums, after Hillis and Steele.
__kernel void scan(__global const float* in, __global float* out, int count) {
  __local float sums[BLOCK];
  const int self = get_local_id(0), i = get_global_id(0), size = get_local_size(0);
  sums[self] = i < count ? in[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = 1; distance < size; distance *= 2) {
    const float earlier = self >= distance ? sums[self - distance] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[self] += earlier;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i < count) out[i] = sums[self];
}

__kernel void stencil(__global const float* in, __global float* out, int count) {
  __local float tile[BLOCK + 2 * RADIUS];
  const int self = get_local_id(0), i = get_global_id(0);
  tile[self + RADIUS] = in[i];
  if (self < RADIUS) {
    tile[self] = i >= RADIUS ? in[i - RADIUS] : 0;
    tile[self + RADIUS + BLOCK] = i + BLOCK < count ? in[i + BLOCK] : 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int k = 0; k <= 2 * RADIUS; ++k) sum += tile[self + k];
  out[i] = sum;
}

__kernel void transpose(__global const float* in, __global float* out, int side) {
  __local float tile[TILE][TILE + 1];
  const size_t x = get_local_id(0), y = get_local_id(1);
  const size_t left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  tile[y][x] = in[(top + y) * side + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(left + y) * side + top + x] = tile[x][y];
}

__kernel void histogram(__global const float* in, __global int* out, int count) {
  __local int bins[BINS];
  const int self = get_local_id(0);
  bins[self] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
    atomic_add(&bins[(int)in[i]], 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&out[self], bins[self]);
}

// The input holds both matrices.
__kernel void product(__global const float* in, __global float* out, int side) {
  __local float a[TILE][TILE];
  __local float b[TILE][TILE];
  const int x = get_local_id(0), y = get_local_id(1);
  const int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < side; start += TILE) {
    a[y][x] = in[row * side + start + x];
    b[y][x] = in[(side + start + y) * side + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += a[y][k] * b[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[row * side + column] = sum;
}

// A body is its place and its mass, and gets an acceleration.
__kernel void nbody(__global const float* in, __global float* out, int count) {
  __local float bodies[BLOCK][4];
  const int self = get_local_id(0), i = get_global_id(0);
  const float x = in[4 * i], y = in[4 * i + 1], z = in[4 * i + 2];
  float ax = 0, ay = 0, az = 0;
  for (int start = 0; start < count; start += BLOCK) {
    for (int k = 0; k < 4; ++k) bodies[self][k] = in[4 * (start + self) + k];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < BLOCK; ++j) {
      const float dx = bodies[j][0] - x, dy = bodies[j][1] - y, dz = bodies[j][2] - z;
      const float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 1);
      const float pull = bodies[j][3] * inverse * inverse * inverse;
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[3 * i] = ax;
  out[3 * i + 1] = ay;
  out[3 * i + 2] = az;
}
