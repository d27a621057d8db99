; The loop over a row of a guarded, element-wise kernel is vectorised.
; RUN: --hit-steps=tag-exports,retarget,find-kernels,make-entries,optimize

; CHECK: store <{{[0-9]+}} x i32>
define amdgpu_kernel void @kernel(ptr %out, i32 %n) {
  %place = call ptr @__hit_place()
  %x = load i32, ptr %place
  %inside = icmp slt i32 %x, %n
  br i1 %inside, label %write, label %done
write:
  %element = getelementptr inbounds i32, ptr %out, i32 %x
  store i32 %x, ptr %element
  br label %done
done:
  ret void
}

declare ptr @__hit_place() readnone
