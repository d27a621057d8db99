; The device library replaces the GPU's intrinsics, and brings in only what is called.
; RUN: --hit-steps=link-library --implicit-check-not=__ocml_cos
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: define amdgpu_kernel void @kernel(
; CHECK-NEXT: call i32 @__hit_amdgcn_workitem_id_x()
; CHECK-NEXT: call float @__ocml_floor_f32(
; CHECK-NEXT: call void @__hit_trap()
; CHECK-NEXT: ret void
; CHECK-DAG: define internal {{.*}} @__hit_amdgcn_workitem_id_x(
; CHECK-DAG: define internal {{.*}} @__ocml_floor_f32(
define amdgpu_kernel void @kernel(float %x) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call float @__ocml_floor_f32(float %x)
  call void asm sideeffect "trap;", ""()
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare float @__ocml_floor_f32(float)
