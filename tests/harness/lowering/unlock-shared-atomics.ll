; A relaxed atomic on a shared variable needs no lock. Any other keeps it.
; RUN: --hit-steps=find-kernels,allocate-shared,unlock-shared-atomics

@count = internal global i32 undef #0

; CHECK-LABEL: define void @kernel(
; CHECK: [[OLD:%.+]] = load i32
; CHECK: add i32 [[OLD]], 1
; CHECK: atomicrmw add ptr %{{.+}}, i32 2 seq_cst
; CHECK: atomicrmw add ptr %global, i32 3
define void @kernel(ptr %global) "hit-export"="kernel" {
  atomicrmw add ptr @count, i32 1 monotonic
  atomicrmw add ptr @count, i32 2 seq_cst
  atomicrmw add ptr %global, i32 3 monotonic
  ret void
}

attributes #0 = { "hit-shared" }
