// The kernels of kernels.cl, with OpenCL's words given their meaning in HIP.
#pragma once

#include <hip/hip_runtime.h>

#define __kernel __global__
#define __global
#undef __local
#define __local __shared__
#define get_local_id(axis) ((axis) == 0 ? +threadIdx.x : +threadIdx.y)
#define get_group_id(axis) ((axis) == 0 ? +blockIdx.x : +blockIdx.y)
#define get_local_size(axis) ((axis) == 0 ? +blockDim.x : +blockDim.y)
#define get_global_id(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis))
#define get_global_size(axis) (((axis) == 0 ? +gridDim.x : +gridDim.y) * get_local_size(axis))
#define barrier(fence) __syncthreads()
#define atomic_add atomicAdd
#define rsqrt rsqrtf
#include "kernels.cl"
