; Each thing that the device can't run is named. An empty asm only restrains the compiler.
; REFUSED: --hit-steps=refuse-unsupported --implicit-check-not=error

; CHECK: error: kernel: the CPU device can't run GCN inline assembly ('s_nop 0')
; CHECK: error: kernel: the CPU device doesn't support the GPU intrinsic llvm.amdgcn.s.sendmsg
; CHECK: error: kernel: undefined device function 'elsewhere(int)'
define void @kernel() {
  call void asm sideeffect "", "~{memory}"()
  call void asm sideeffect "s_nop 0", ""()
  call void @llvm.amdgcn.s.sendmsg(i32 1, i32 0)
  call void @_Z9elsewherei(i32 1)
  ret void
}

declare void @llvm.amdgcn.s.sendmsg(i32, i32)
declare void @_Z9elsewherei(i32)
