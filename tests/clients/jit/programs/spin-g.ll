; ModuleID = 'jit_00000000000000000000000000000000'
source_filename = "jit_00000000000000000000000000000000"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @work(i32 %rounds_5456) #0 !dbg !3 {
work:
  %parallel_closure = alloca i32, align 4
  store i32 %rounds_5456, ptr %parallel_closure, align 4, !dbg !7
  call void @anydsl_parallel_for(i32 1, i32 0, i32 1, ptr nonnull %parallel_closure, ptr nonnull @_5462_parallel_for), !dbg !7
  ret void, !dbg !7
}

define void @_5462_parallel_for(ptr %0, i32 %1, i32 %2) #0 {
_5462_parallel_for:
  %3 = load i32, ptr %0, align 4, !dbg !7
  %4 = icmp slt i32 %1, %2, !dbg !7
  br i1 %4, label %body, label %exit, !dbg !7

body:                                             ; preds = %_5462_parallel_for, %body
  %parallel_loop_phi1 = phi i32 [ %5, %body ], [ %1, %_5462_parallel_for ]
  tail call void @_5462(i32 %parallel_loop_phi1, i32 %3), !dbg !7
  %5 = add i32 %parallel_loop_phi1, 1, !dbg !7
  %6 = icmp slt i32 %5, %2, !dbg !7
  br i1 %6, label %body, label %exit, !dbg !7

exit:                                             ; preds = %body, %_5462_parallel_for
  ret void, !dbg !7
}

declare void @anydsl_parallel_for(i32, i32, i32, ptr, ptr) #0

define internal void @_5462(i32 %i_5464, i32 %_5466) #0 !dbg !8 {
  %1 = icmp sgt i32 %_5466, 0, !dbg !9
  br i1 %1, label %while_body, label %while_exit, !dbg !9

while_exit:                                       ; preds = %while_body, %0
  %x_5477.0 = phi i32 [ %i_5464, %0 ], [ %7, %while_body ], !dbg !10
  %2 = and i32 %_5466, 1, !dbg !9
  %3 = tail call i32 @churn_5529(i32 %2), !dbg !9
  %4 = and i32 %x_5477.0, 1, !dbg !11
  %5 = add nsw i32 %3, %4, !dbg !11
  tail call void @reached(i32 %5), !dbg !11
  ret void, !dbg !12

while_body:                                       ; preds = %0, %while_body
  %x_5477.1 = phi i32 [ %7, %while_body ], [ %i_5464, %0 ], !dbg !10
  %round_5474.0 = phi i32 [ %8, %while_body ], [ 0, %0 ], !dbg !10
  %6 = mul i32 %x_5477.1, %x_5477.1, !dbg !9
  %7 = add i32 %6, 7, !dbg !9
  %8 = add nuw nsw i32 %round_5474.0, 1, !dbg !9
  %9 = icmp slt i32 %8, %_5466, !dbg !9
  br i1 %9, label %while_body, label %while_exit, !dbg !9
}

define internal i32 @churn_5529(i32 %depth_5531) #0 !dbg !13 {
churn:
  br label %tailrecurse

tailrecurse:                                      ; preds = %join_false, %churn
  %accumulator.tr = phi i32 [ 0, %churn ], [ %4, %join_false ]
  %depth_5531.tr = phi i32 [ %depth_5531, %churn ], [ %3, %join_false ]
  %0 = icmp slt i32 %depth_5531.tr, 1, !dbg !14
  br i1 %0, label %join_true, label %join_false, !dbg !14

join_false:                                       ; preds = %tailrecurse
  %1 = add nsw i32 %depth_5531.tr, -1, !dbg !15
  %2 = tail call i32 @churn_5529(i32 %1), !dbg !15
  %3 = add nsw i32 %depth_5531.tr, -2, !dbg !16
  %4 = add nsw i32 %2, %accumulator.tr, !dbg !16
  br label %tailrecurse, !dbg !16

join_true:                                        ; preds = %tailrecurse
  tail call void @reached(i32 %depth_5531.tr), !dbg !15
  %accumulator.ret.tr = add nsw i32 1, %accumulator.tr
  ret i32 %accumulator.ret.tr, !dbg !16
}

declare void @reached(i32) #0

attributes #0 = { "target-cpu"="x86-64" "target-features" }

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, producer: "Impala", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug)
!2 = !DIFile(filename: "jit_00000000000000000000000000000000", directory: "")
!3 = distinct !DISubprogram(name: "work", linkageName: "work", scope: null, file: !4, line: 7, type: !5, scopeLine: 7, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !1)
!4 = !DIFile(filename: "program.art", directory: "")
!5 = !DISubroutineType(types: !6)
!6 = !{}
!7 = !DILocation(line: 7, column: 11, scope: !3)
!8 = distinct !DISubprogram(name: "_5462", linkageName: "_5462", scope: null, file: !4, line: 8, type: !5, scopeLine: 8, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !1)
!9 = !DILocation(line: 10, column: 9, scope: !8)
!10 = !DILocation(line: 0, scope: !8)
!11 = !DILocation(line: 4294967295, scope: !8)
!12 = !DILocation(line: 8, column: 23, scope: !8)
!13 = distinct !DISubprogram(name: "churn_5529", linkageName: "churn_5529", scope: null, file: !4, line: 4, type: !5, scopeLine: 4, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !1)
!14 = !DILocation(line: 4, column: 1, scope: !13)
!15 = !DILocation(line: 5, column: 5, scope: !13)
!16 = !DILocation(line: 4294967295, scope: !13)
