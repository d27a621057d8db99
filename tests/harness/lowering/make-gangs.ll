; Neighbouring threads become the lanes of a vector, unless only some of them may reach a barrier.
; RUN: --hit-steps=find-kernels,make-gangs --hit-vectors=avx512
target datalayout = "e-i64:64"

; CHECK: ; kernel together: gangs-of=16 max-threads
; CHECK: ; kernel apart: max-threads

; CHECK-LABEL: define void @together(
; What all threads share is loaded once, and their own elements as one vector.
; CHECK: load float, ptr
; CHECK: call <16 x float> @llvm.masked.load
; CHECK: @__hit_wait(i32 4, i64 0)
; CHECK: fmul <16 x float>
; CHECK: call void @llvm.masked.store
define void @together(ptr %data) "hit-export"="together" {
  %place = call ptr @__hit_place()
  %x = load i32, ptr %place
  %own = getelementptr float, ptr %data, i32 %x
  %factor = load float, ptr %data
  %value = load float, ptr %own
  %product = fmul float %value, %factor
  call ptr @__hit_wait(i32 4, i64 0)
  store float %product, ptr %own
  ret void
}

define void @apart(ptr %data) "hit-export"="apart" {
  %place = call ptr @__hit_place()
  %x = load i32, ptr %place
  %is_first = icmp eq i32 %x, 0
  br i1 %is_first, label %first, label %all
first:
  call ptr @__hit_wait(i32 4, i64 0)
  br label %all
all:
  store i32 %x, ptr %data
  ret void
}

declare ptr @__hit_place() readnone
declare ptr @__hit_wait(i32, i64)
