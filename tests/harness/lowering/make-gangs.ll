; Neighbouring threads become the lanes of a vector, unless only some of them may reach a barrier.
; RUN: --hit-steps=find-kernels,make-gangs --hit-vectors=avx512
target datalayout = "e-i64:64"

; CHECK: ; kernel together: gangs-of=16 max-threads
; CHECK: ; kernel apart: max-threads
; CHECK: ; kernel shuffle: gangs-of=16 max-threads
; CHECK: ; kernel shuffle: gangs-of=64 max-threads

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

; Part of a wave waits for the others' operands. A whole wave permutes its own.
; CHECK-LABEL: define void @shuffle(
; CHECK: @__hit_wait(i32 0,
; CHECK: load <64 x i32>
; CHECK-LABEL: define void @shuffle.waves(
; CHECK-NOT: @__hit_wait
; CHECK: @llvm.x86.avx512.vpermi2var.d.512
; CHECK-NOT: @__hit_wait
; CHECK: call void @llvm.masked.store.v64i32
define void @shuffle(ptr %data) "hit-export"="shuffle" {
  %place = call ptr @__hit_place()
  %x = load i32, ptr %place
  %own = getelementptr i32, ptr %data, i32 %x
  %source = load i32, ptr %own
  %operand = zext i32 %x to i64
  %exchange = call ptr @__hit_wait(i32 0, i64 %operand)
  %low = getelementptr i32, ptr %exchange, i32 %source
  %received = load i32, ptr %low
  store i32 %received, ptr %own
  ret void
}

declare ptr @__hit_place() readnone
declare ptr @__hit_wait(i32, i64)
