; A loop's test moves to its end.
; RUN: --hit-steps=rotate-loops

; CHECK: store i32
; CHECK-NEXT: %next = add
; CHECK-NEXT: [[MORE:%.+]] = icmp ult i32 %next, %n
; CHECK-NEXT: br i1 [[MORE]]
define void @kernel(ptr %out, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %done
body:
  store i32 %i, ptr %out
  %next = add i32 %i, 64
  br label %test
done:
  ret void
}
