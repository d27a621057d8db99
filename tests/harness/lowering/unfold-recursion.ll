; Recursion over a constant is inlined to its end. Any other remains, and so does an endless one.
; RUN: --hit-steps=unfold-recursion

; CHECK-LABEL: define i32 @constant(
; CHECK-NOT: @sum(
; CHECK: ret i32
define i32 @constant(ptr %values) {
  %total = call i32 @sum(ptr %values, i32 3)
  ret i32 %total
}

; CHECK-LABEL: define i32 @variable(
; CHECK-NEXT: call i32 @sum(ptr %values, i32 %count)
define i32 @variable(ptr %values, i32 %count) {
  %total = call i32 @sum(ptr %values, i32 %count)
  ret i32 %total
}

; CHECK-LABEL: define i32 @endless(
; CHECK-NEXT: call i32 @sum(ptr %values, i32 -1)
define i32 @endless(ptr %values) {
  %total = call i32 @sum(ptr %values, i32 -1)
  ret i32 %total
}

; CHECK-LABEL: define internal i32 @sum(
define internal i32 @sum(ptr %values, i32 %argument) alwaysinline {
  %variable = alloca i32
  store i32 %argument, ptr %variable
  %count = load i32, ptr %variable
  %is_empty = icmp eq i32 %count, 0
  br i1 %is_empty, label %empty, label %more
empty:
  ret i32 0
more:
  %last = sub i32 %count, 1
  %others = call i32 @sum(ptr %values, i32 %last)
  %address = getelementptr i32, ptr %values, i32 %last
  %value = load i32, ptr %address
  %total = add i32 %others, %value
  ret i32 %total
}
