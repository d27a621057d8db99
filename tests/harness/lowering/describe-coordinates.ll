; A debugger finds threadIdx and blockIdx by way of the running thread, and no longer HIP's own.
; RUN: --hit-steps=describe-coordinates --implicit-check-not=empty_object

; CHECK: @__hit_running = thread_local global ptr null
; CHECK: !DIExpression(DW_OP_deref, DW_OP_deref))
; CHECK-NEXT: !DIGlobalVariable(name: "threadIdx"
; CHECK: !DIExpression(DW_OP_deref, DW_OP_deref, DW_OP_plus_uconst, 16, DW_OP_deref,
; CHECK-NEXT: !DIGlobalVariable(name: "blockIdx"
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!5}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug, globals: !{!2})
!1 = !DIFile(filename: "a.hip", directory: "/")
!2 = !DIGlobalVariableExpression(var: !3, expr: !DIExpression())
!3 = distinct !DIGlobalVariable(name: "threadIdx", scope: !0, type: !4, isLocal: true, isDefinition: true)
!4 = !DIBasicType(name: "empty_object", size: 8, encoding: DW_ATE_unsigned)
!5 = !{i32 2, !"Debug Info Version", i32 3}
