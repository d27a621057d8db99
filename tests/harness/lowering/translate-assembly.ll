; The forms in ROCm's header libraries become plain instructions, and their near misses stay.
; RUN: --hit-steps=translate-assembly

; CHECK-LABEL: @translated(
; CHECK-NEXT: [[SHORT:%.+]] = load volatile i16, ptr %p
; CHECK-NEXT: sext i16 [[SHORT]] to i32
; CHECK-NEXT: load volatile i32, ptr %p
; CHECK-NEXT: bitcast i32 %{{.+}} to float
; CHECK-NEXT: store volatile i64 %long, ptr %p
; CHECK-NEXT: asm sideeffect "", "~{memory}"
; CHECK-NEXT: load volatile <2 x i64>, ptr %p
; CHECK-NEXT: [[ALL:%.+]] = bitcast <2 x i64> %{{.+}} to i128
; CHECK-NEXT: asm sideeffect "", "~{memory}"
; CHECK-NEXT: bitcast i128 [[ALL]] to <2 x i64>
; CHECK-NEXT: store volatile <2 x i64>
; CHECK-NEXT: ret void
define void @translated(ptr %p, i64 %long) {
  %short = call i32 asm "flat_load_sshort $0, $1 glc slc\0A\09s_waitcnt($2)", "=v,v,I"(ptr %p, i32 0)
  %real = call float asm "flat_load_dword $0, $1 ", "=v,v"(ptr %p)
  call void asm sideeffect "s_waitcnt vmcnt($0)", "I"(i32 0)
  call void asm sideeffect "global_store_dwordx2 $0, $1, off", "v,v"(ptr %p, i64 %long)
  %all = call i128 asm "global_load_dwordx4 $0, $1 off glc", "=v,v,~{memory}"(ptr %p)
  call void asm sideeffect "ds_write_b128 $0, $1 \09\0As_waitcnt lgkmcnt(0)", "v,v"(ptr %p, i128 %all)
  ret void
}

; CHECK-LABEL: @left(
; CHECK-NEXT: %offset = call i32 asm
; CHECK-NEXT: %wider = call i64 asm
; CHECK-NEXT: %numbered = call i128 asm
; CHECK-NEXT: %two = call i32 asm
; CHECK-NEXT: call void asm sideeffect "flat_store_dword $1, $0"
; CHECK-NEXT: %both = call { i64, i64 } asm
define i64 @left(ptr %p, i32 %word, i64 %long) {
  %offset = call i32 asm "flat_load_dword $0, $1 offset:4", "=v,v"(ptr %p)
  %wider = call i64 asm "flat_load_dword $0, $1", "=v,v"(ptr %p)
  %numbered = call i128 asm "ds_read_b128 $0, $1", "=v,v"(i32 %word)
  %two = call i32 asm "flat_load_dword $0, $1\0Av_not_b32 $0, $0", "=v,v"(ptr %p)
  call void asm sideeffect "flat_store_dword $1, $0", "v,v"(i32 %word, ptr %p)
  %both = call { i64, i64 } asm "v_mad_u64_u32 $0, $1, $2, $3, $4", "=v,=s,v,v,v"(i32 %word, i32 %word, i64 %long)
  %carries = extractvalue { i64, i64 } %both, 1
  ret i64 %carries
}
