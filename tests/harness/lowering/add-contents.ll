; The code object lists its kernels and variables by the names that the host knows.
; RUN: --hit-steps=tag-exports,retarget,find-kernels,add-contents --hit-vectors=avx2

; CHECK: [[KERNEL:@[0-9]+]] = {{.*}} c"kernel\00"
; CHECK: [[TABLE:@[0-9]+]] = {{.*}} c"table\00"
; The flags of a kernel with no effect are kEmpty, 4.
; CHECK-DAG: { ptr [[KERNEL]], ptr @device.kernel, ptr null, ptr null, i64 4,
; CHECK-DAG: { ptr [[TABLE]], ptr @device.table, i64 20 }
; CHECK: @__hit_code_object = {{.*}} ptr @__hit_host, i64 1, ptr @{{[0-9]+}}, i64 1, ptr
@table = addrspace(1) externally_initialized global [5 x i32] zeroinitializer
@unlisted = addrspace(1) global i32 0

define amdgpu_kernel void @kernel() {
  ret void
}
