; What no kernel can reach goes early, so that it is never refused.
; RUN: --hit-steps=tag-exports,drop-unused

; CHECK-NOT: s_nop
define void @unused() {
  call void asm sideeffect "s_nop 0", ""()
  ret void
}

; CHECK: define {{.*}} @device.used()
define void @used() {
  ret void
}

; CHECK: define {{.*}} @device.kernel()
define amdgpu_kernel void @kernel() {
  call void @used()
  ret void
}
