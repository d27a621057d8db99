; An access is checked once its value is in memory. A thread's own variables can't race.
; RUN: --hit-steps=find-kernels,instrument --hit-sanitize=race --implicit-check-not=call

; CHECK: ; kernel kernel: checks-races
; CHECK: store i32 2, ptr %out
; CHECK: call void %{{.+}}(ptr @{{[0-9]+}}, ptr %out, i64 4)
; CHECK: call void %{{.+}}()
; CHECK-NEXT: fence
define void @kernel(ptr %out) "hit-program" "hit-export"="kernel" {
  %own = alloca i32
  store i32 1, ptr %own
  store i32 2, ptr %out
  fence release
  ret void
}
