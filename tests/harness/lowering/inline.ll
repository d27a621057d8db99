; A kernel absorbs what it calls, and its variables become values.
; RUN: --hit-steps=tag-exports,prepare-inlining,inline --implicit-check-not=twice

define i32 @twice(i32 %x) noinline {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %loaded = load i32, ptr %slot
  %sum = add i32 %loaded, %loaded
  ret i32 %sum
}

; CHECK-LABEL: define {{.*}} @device.kernel(
; CHECK-NEXT: [[SUM:%.+]] = add i32 %x, %x
; CHECK-NEXT: store i32 [[SUM]], ptr %out
define amdgpu_kernel void @kernel(ptr %out, i32 %x) {
  %y = call i32 @twice(i32 %x)
  store i32 %y, ptr %out
  ret void
}
