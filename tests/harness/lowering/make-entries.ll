; Arguments lie where the GPU's layout puts them. A kernel that never waits loops over a row.
; RUN: --hit-steps=find-kernels,make-entries
target datalayout = "e-i64:64"

; CHECK: ; kernel kernel: {{.*}} argument=0+1 argument=8+8 argument=16+12 argument=28+2{{$}}
; CHECK: define void @kernel(ptr %0, i32 [[COUNT:%1]])
; CHECK-NOT: @__hit_place
; CHECK: icmp ult i32 %{{.+}}, [[COUNT]]
define void @kernel(i8 %a, ptr %out, ptr byref([3 x i32]) align 4 %c, i16 %d) "hit-export"="kernel" {
  %place = call ptr @__hit_place()
  %x = load i32, ptr %place
  store i32 %x, ptr %out
  ret void
}

declare ptr @__hit_place() readnone
