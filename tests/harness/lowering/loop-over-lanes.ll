; Each half of a coroutine loops over the lanes of a turn, with their sites in registers.
; RUN: --hit-steps=tag-exports,retarget,find-kernels,order-waits,make-entries,make-coroutines,optimize,loop-over-lanes

; CHECK-LABEL: define hidden void @device.kernel(ptr %0)
; CHECK: @llvm.cttz.i64(
; CHECK-NOT: @__hit_site
; CHECK-LABEL: define hidden void @device.kernel.resume(ptr %0)
; CHECK: @llvm.cttz.i64(
; CHECK: store i32 1
; CHECK-NOT: @__hit_site
define amdgpu_kernel void @kernel(ptr %out) {
  call ptr @__hit_wait(i32 4, i64 0)
  store i32 1, ptr %out
  ret void
}

declare ptr @__hit_wait(i32, i64)
