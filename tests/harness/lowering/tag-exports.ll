; Kernels and the host's variables stay visible. All else becomes private, and can't clash with libc.
; RUN: --hit-steps=tag-exports

; CHECK-NOT: llvm.compiler.used
; CHECK: @device.counter = hidden addrspace(1) externally_initialized global i32 7 [[COUNTER:#[0-9]+]]
; CHECK: @device.tile = internal addrspace(3) global [4 x i32] undef [[TILE:#[0-9]+]]
; CHECK-NOT: llvm.compiler.used
@counter = protected addrspace(1) externally_initialized constant i32 7
@tile = protected addrspace(3) global [4 x i32] undef
@llvm.compiler.used = appending global [1 x ptr] [ptr @floor], section "llvm.metadata"

; CHECK: define internal void @device.floor()
define void @floor() {
  ret void
}

; CHECK: define hidden amdgpu_kernel void @_Z4fillv() [[FILL:#[0-9]+]]
define protected amdgpu_kernel void @_Z4fillv() {
  ret void
}

; CHECK-DAG: attributes [[COUNTER]] = { "hit-export"="counter" }
; CHECK-DAG: attributes [[TILE]] = { "hit-shared" }
; CHECK-DAG: attributes [[FILL]] = { "hit-export"="_Z4fillv" "hit-program" }
