; A gang returns at a wait, and keeps in its frame only what it can't load again.
; RUN: --hit-steps=find-kernels,make-gangs,order-waits,make-entries,suspend-gangs --hit-vectors=avx2
target datalayout = "e-i64:64"

; CHECK: ; kernel kernel: waits gangs-of=8 max-threads
; CHECK-LABEL: define void @kernel(
; CHECK: switch i32
; CHECK: [[VALUE:%[0-9]+]] = {{.*}}call <8 x i32> @llvm.masked.load
; CHECK: ptr @__hit_site
; CHECK: store <8 x i32> [[VALUE]]
; CHECK: ret void
; CHECK: load <8 x i32>
define void @kernel(ptr %data) "hit-export"="kernel" {
  %place = call ptr @__hit_place()
  %x = load i32, ptr %place
  %own = getelementptr i32, ptr %data, i32 %x
  %value = load i32, ptr %own
  call ptr @__hit_wait(i32 4, i64 0)
  store i32 %value, ptr %own
  ret void
}

declare ptr @__hit_place() readnone
declare ptr @__hit_wait(i32, i64)
