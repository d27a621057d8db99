; The wait after a branch is numbered after those inside it, wherever its block is written.
; RUN: --hit-steps=find-kernels,order-waits

; CHECK: ; kernel branching: waits max-threads
; CHECK: ; kernel plain: max-threads
; CHECK: [[VOTE:@[0-9]+]] = private constant { i32, i32, ptr } { i32 0, i32 0,
; CHECK: [[BARRIER:@[0-9]+]] = private constant { i32, i32, ptr } { i32 4, i32 1,

; CHECK-LABEL: define void @branching(
define void @branching(i1 %taken) "hit-export"="branching" {
  br i1 %taken, label %inside, label %after
after:
  ; CHECK: call void %{{.+}}(ptr %{{.+}}, ptr [[BARRIER]], i64 0)
  call ptr @__hit_wait(i32 4, i64 0)
  ret void
inside:
  ; CHECK: call void %{{.+}}(ptr %{{.+}}, ptr [[VOTE]], i64 7)
  call ptr @__hit_wait(i32 0, i64 7)
  br label %after
}

define void @plain() "hit-export"="plain" {
  ret void
}

declare ptr @__hit_wait(i32, i64)
