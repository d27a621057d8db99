; Each access is checked before it happens, against its variable if that is known.
; RUN: --hit-steps=instrument --hit-sanitize=memory

@table = global [8 x i32] zeroinitializer

; CHECK-LABEL: @program(
; CHECK: call void %{{.+}}(ptr @{{[0-9]+}}, ptr %element, i64 4, ptr @table, i64 32)
; CHECK-NEXT: load i32
; CHECK: call void %{{.+}}(ptr @{{[0-9]+}}, ptr %out, i64 8, ptr null, i64 0)
; CHECK-NEXT: store i64
define void @program(ptr %out, i64 %i) "hit-program" {
  %element = getelementptr i32, ptr @table, i64 %i
  %value = load i32, ptr %element
  store i64 %i, ptr %out
  ret void
}

; CHECK-LABEL: @library(
; CHECK-NEXT: store
; CHECK-NEXT: ret
define void @library(ptr %out) {
  store i32 0, ptr %out
  ret void
}
