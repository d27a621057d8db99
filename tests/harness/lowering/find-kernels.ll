; RUN: --hit-steps=tag-exports,find-kernels --implicit-check-not=max-threads

; CHECK: ; kernel bounded: max-threads=256
define amdgpu_kernel void @bounded() "amdgpu-flat-work-group-size"="1,256" {
  ret void
}

define void @helper() {
  ret void
}

; CHECK: ; kernel free: max-threads=1024
define amdgpu_kernel void @free() {
  ret void
}
