; The device library replaces the GPU's intrinsics, and brings in only what is called.
; RUN: --hit-steps=link-library --implicit-check-not=__ocml_cos
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: define amdgpu_kernel void @kernel(
; CHECK-NEXT: call i32 @__hit_amdgcn_workitem_id_x()
; CHECK-NEXT: call float @__ocml_floor_f32(
; CHECK-NEXT: bitcast i16 %bits to half
; CHECK-NEXT: call half @__ockl_wfred_add_f16(half
; CHECK-NEXT: bitcast half %{{.+}} to i16
; CHECK-NEXT: [[UNSET:%.+]] = freeze i32 poison
; CHECK-NEXT: call i32 @__hit_amdgcn_update_dpp_i32(i32 [[UNSET]], i32 7,
; CHECK-NEXT: call void @__hit_trap()
; CHECK-NEXT: ret void
; CHECK-DAG: define internal {{.*}} @__hit_amdgcn_workitem_id_x(
; CHECK-DAG: define internal {{.*}} @__ocml_floor_f32(
define amdgpu_kernel void @kernel(float %x, i16 %bits) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call float @__ocml_floor_f32(float %x)
  %sum = call i16 @__ockl_wfred_add_f16(i16 %bits)
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 7, i32 273, i32 15, i32 15, i1 false)
  call void asm sideeffect "trap;", ""()
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)
declare i16 @__ockl_wfred_add_f16(i16)
declare float @__ocml_floor_f32(float)
