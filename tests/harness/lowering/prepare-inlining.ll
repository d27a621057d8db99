; A function's promises held for one thread of a GPU. Here other threads run while it waits.
; RUN: --hit-steps=tag-exports,prepare-inlining

; CHECK: define internal i32 @device.helper(ptr %p) [[HELPER:#[0-9]+]]
define i32 @helper(ptr noalias %p) noinline optnone readnone nosync willreturn {
  ret i32 0
}

; CHECK: define {{.*}} @device.kernel() [[KERNEL:#[0-9]+]]
; CHECK-NEXT: call i32 @device.helper(ptr null){{$}}
define amdgpu_kernel void @kernel() {
  %x = call i32 @helper(ptr null) readnone
  ret void
}

; CHECK: attributes [[HELPER]] = { alwaysinline "hit-program" }
; CHECK: attributes [[KERNEL]] = { "hit-export"="kernel" "hit-program" }
