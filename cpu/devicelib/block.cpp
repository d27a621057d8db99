// A thread's place in its block and grid, and the barriers.
#include "devicelib/context.h"

using hit::abi::Wait;

extern "C" {

size_t __ockl_get_local_id(uint32_t axis) { return axis < 3 ? __hit_place().index[axis] : 0; }
size_t __ockl_get_group_id(uint32_t axis) { return axis < 3 ? __hit_block().index[axis] : 0; }
size_t __ockl_get_local_size(uint32_t axis) { return axis < 3 ? __hit_block().size[axis] : 1; }
size_t __ockl_get_num_groups(uint32_t axis) { return axis < 3 ? __hit_block().grid_size[axis] : 1; }
size_t __ockl_get_local_linear_id() { return __hit_place().rank; }

size_t __ockl_get_global_id(uint32_t axis) {
  if (axis >= 3) return 0;
  return __ockl_get_group_id(axis) * __hit_block().full_size[axis] + __ockl_get_local_id(axis);
}

size_t __ockl_get_global_size(uint32_t axis) {
  if (axis >= 3) return 1;
  const hit::abi::Block& block = __hit_block();
  return (__ockl_get_num_groups(axis) - 1) * block.full_size[axis] + block.last_size[axis];
}

uint32_t __hit_amdgcn_workitem_id_x() { return __ockl_get_local_id(0); }
uint32_t __hit_amdgcn_workitem_id_y() { return __ockl_get_local_id(1); }
uint32_t __hit_amdgcn_workitem_id_z() { return __ockl_get_local_id(2); }
uint32_t __hit_amdgcn_workgroup_id_x() { return __ockl_get_group_id(0); }
uint32_t __hit_amdgcn_workgroup_id_y() { return __ockl_get_group_id(1); }
uint32_t __hit_amdgcn_workgroup_id_z() { return __ockl_get_group_id(2); }

void __hit_amdgcn_s_barrier() { __hit_wait(Wait::kBlock, 0); }

int __ockl_wgred_add_i32(int value) { return __hit_wait(Wait::kBlock, value).sum; }

// HIP passes these two only 0 or 1.
int __ockl_wgred_or_i32(int value) { return __hit_wait(Wait::kBlock, value != 0).sum != 0; }
int __ockl_wgred_and_i32(int value) { return __hit_wait(Wait::kBlock, value == 0).sum == 0; }

int __ockl_grid_is_valid() { return __hit_block().cooperative; }
void __ockl_grid_sync() { __hit_wait(Wait::kGrid, 0); }

int __ockl_multi_grid_is_valid() { return __hit_block().grid_count != 0; }
uint32_t __ockl_multi_grid_num_grids() { return __hit_block().grid_count; }
uint32_t __ockl_multi_grid_grid_rank() { return __hit_block().grid_rank; }
uint32_t __ockl_multi_grid_size() { return __hit_block().multi_grid_size; }
void __ockl_multi_grid_sync() { __hit_wait(Wait::kMultiGrid, 0); }

uint32_t __ockl_multi_grid_thread_rank() {
  const hit::abi::Block& block = __hit_block();
  const uint32_t block_rank =
      (block.index[2] * block.grid_size[1] + block.index[1]) * block.grid_size[0] + block.index[0];
  return block.first_thread_rank + block_rank * block.size[0] * block.size[1] * block.size[2] +
         __hit_place().rank;
}

uint32_t __hit_amdgcn_groupstaticsize() { return __hit_block().static_shared_bytes; }

bool __hit_amdgcn_is_shared(const void* address) {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(__hit_block().shared) <
         hit::abi::kMaxSharedBytes;
}

bool __hit_amdgcn_is_private(const void* address) { return __hit_host.is_private(address) != 0; }

}  // extern "C"

// Replaces the one in HIP's header, which takes shared memory to start at address 0.
void* __get_dynamicgroupbaseptr() { return __hit_block().dynamic_shared; }
