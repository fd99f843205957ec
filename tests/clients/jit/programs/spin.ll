; ModuleID = 'jit_00000000000000000000000000000000'
source_filename = "jit_00000000000000000000000000000000"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @work(i32 %rounds_5456) #0 {
work:
  %parallel_closure = alloca i32, align 4
  store i32 %rounds_5456, ptr %parallel_closure, align 4
  call void @anydsl_parallel_for(i32 1, i32 0, i32 1, ptr nonnull %parallel_closure, ptr nonnull @_5462_parallel_for)
  ret void
}

define void @_5462_parallel_for(ptr %0, i32 %1, i32 %2) #0 {
_5462_parallel_for:
  %3 = load i32, ptr %0, align 4
  %4 = icmp slt i32 %1, %2
  br i1 %4, label %body, label %exit

body:                                             ; preds = %_5462_parallel_for, %body
  %parallel_loop_phi1 = phi i32 [ %5, %body ], [ %1, %_5462_parallel_for ]
  tail call void @_5462(i32 %parallel_loop_phi1, i32 %3)
  %5 = add i32 %parallel_loop_phi1, 1
  %6 = icmp slt i32 %5, %2
  br i1 %6, label %body, label %exit

exit:                                             ; preds = %body, %_5462_parallel_for
  ret void
}

declare void @anydsl_parallel_for(i32, i32, i32, ptr, ptr) #0

define internal void @_5462(i32 %i_5464, i32 %_5466) #0 {
  %1 = icmp sgt i32 %_5466, 0
  br i1 %1, label %while_body, label %while_exit

while_exit:                                       ; preds = %while_body, %0
  %x_5477.0 = phi i32 [ %i_5464, %0 ], [ %7, %while_body ]
  %2 = and i32 %_5466, 1
  %3 = tail call i32 @churn_5529(i32 %2)
  %4 = and i32 %x_5477.0, 1
  %5 = add nsw i32 %3, %4
  tail call void @reached(i32 %5)
  ret void

while_body:                                       ; preds = %0, %while_body
  %x_5477.1 = phi i32 [ %7, %while_body ], [ %i_5464, %0 ]
  %round_5474.0 = phi i32 [ %8, %while_body ], [ 0, %0 ]
  %6 = mul i32 %x_5477.1, %x_5477.1
  %7 = add i32 %6, 7
  %8 = add nuw nsw i32 %round_5474.0, 1
  %9 = icmp slt i32 %8, %_5466
  br i1 %9, label %while_body, label %while_exit
}

define internal i32 @churn_5529(i32 %depth_5531) #0 {
churn:
  br label %tailrecurse

tailrecurse:                                      ; preds = %join_false, %churn
  %accumulator.tr = phi i32 [ 0, %churn ], [ %4, %join_false ]
  %depth_5531.tr = phi i32 [ %depth_5531, %churn ], [ %3, %join_false ]
  %0 = icmp slt i32 %depth_5531.tr, 1
  br i1 %0, label %join_true, label %join_false

join_false:                                       ; preds = %tailrecurse
  %1 = add nsw i32 %depth_5531.tr, -1
  %2 = tail call i32 @churn_5529(i32 %1)
  %3 = add nsw i32 %depth_5531.tr, -2
  %4 = add nsw i32 %2, %accumulator.tr
  br label %tailrecurse

join_true:                                        ; preds = %tailrecurse
  tail call void @reached(i32 %depth_5531.tr)
  %accumulator.ret.tr = add nsw i32 1, %accumulator.tr
  ret i32 %accumulator.ret.tr
}

declare void @reached(i32) #0

attributes #0 = { "target-cpu"="x86-64" "target-features" }
