; A kernel that waits only in its own body becomes a coroutine. One that waits in a call can't.
; RUN: --hit-steps=find-kernels,order-waits,make-entries,make-coroutines

; CHECK: ; kernel direct: waits coroutine max-threads
; CHECK: ; kernel indirect: waits waits-in-calls max-threads

; CHECK-LABEL: define void @direct(
; CHECK: @llvm.coro.begin(
; CHECK: store ptr @{{[0-9]+}}, ptr @__hit_site
; CHECK: store i64 7, ptr @__hit_operand
; CHECK: @llvm.coro.suspend(
; CHECK: @llvm.coro.end(
define void @direct() "hit-export"="direct" {
  call ptr @__hit_wait(i32 4, i64 7)
  ret void
}

define void @helper() {
  call ptr @__hit_wait(i32 4, i64 0)
  ret void
}

; CHECK-LABEL: define void @indirect(
; CHECK-NOT: call {{.*}} @llvm.coro
define void @indirect() "hit-export"="indirect" {
  call void @helper()
  ret void
}

declare ptr @__hit_wait(i32, i64)
