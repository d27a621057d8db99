; Each kernel lays out only the shared variables that it uses. Dynamic memory follows, aligned.
; RUN: --hit-steps=find-kernels,allocate-shared --implicit-check-not=@flag --implicit-check-not=@sums

; CHECK: ; kernel both: max-threads=1024 shared=40 dynamic-shared-at=64
; CHECK: ; kernel one: max-threads=1024 shared=32 dynamic-shared-at=32
@flag = global i8 undef #0
@sums = global [4 x double] undef, align 8 #0
@dynamic = external global [0 x i32], align 64 #0

; CHECK-LABEL: define void @both(
; CHECK: call ptr @__hit_block()
; CHECK: store i8 1, ptr %
; CHECK: store double {{.*}}, ptr %
; CHECK: store i32 3, ptr %
define void @both() "hit-export"="both" {
  store i8 1, ptr @flag
  store double 2.0, ptr getelementptr ([4 x double], ptr @sums, i64 0, i64 3)
  store i32 3, ptr @dynamic
  ret void
}

define void @one() "hit-export"="one" {
  store double 2.0, ptr @sums
  ret void
}

attributes #0 = { "hit-shared" }
