; ModuleID = 'jit_00000000000000000000000000000000'
source_filename = "jit_00000000000000000000000000000000"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@0 = private unnamed_addr constant [6 x i8] c"_4796\00", align 1
@1 = private unnamed_addr constant [40 x i8] c"jit_00000000000000000000000000000000.cl\00", align 1

define i32 @answer() #0 {
answer:
  %0 = alloca [3 x i32], align 4
  %1 = alloca [3 x i32], align 4
  %2 = alloca ptr, align 8
  %types = alloca [1 x i8], align 1
  %allocs = alloca [1 x i32], align 4
  %aligns = alloca [1 x i32], align 4
  %sizes = alloca [1 x i32], align 4
  %args = alloca [1 x ptr], align 8
  %result_4786 = alloca i32, align 4
  %3 = tail call ptr @anydsl_alloc(i32 2, i64 4)
  store i32 0, ptr %result_4786, align 4
  store ptr %3, ptr %2, align 8
  store ptr %2, ptr %args, align 8
  store i32 8, ptr %sizes, align 4
  store i32 8, ptr %aligns, align 4
  store i32 8, ptr %allocs, align 4
  store i8 1, ptr %types, align 1
  store i32 1, ptr %1, align 4
  %.repack5 = getelementptr inbounds i8, ptr %1, i64 4
  store i32 1, ptr %.repack5, align 4
  %.repack6 = getelementptr inbounds i8, ptr %1, i64 8
  store i32 1, ptr %.repack6, align 4
  store i32 1, ptr %0, align 4
  %.repack7 = getelementptr inbounds i8, ptr %0, i64 4
  store i32 1, ptr %.repack7, align 4
  %.repack8 = getelementptr inbounds i8, ptr %0, i64 8
  store i32 1, ptr %.repack8, align 4
  call void @anydsl_launch_kernel(i32 2, ptr nonnull @1, ptr nonnull @0, ptr nonnull %1, ptr nonnull %0, ptr nonnull %args, ptr nonnull %sizes, ptr nonnull %aligns, ptr nonnull %allocs, ptr nonnull %types, i32 1)
  call void @anydsl_copy_async(i32 2, ptr %3, i64 0, i32 0, ptr nonnull %result_4786, i64 0, i64 4)
  call void @anydsl_synchronize(i32 2)
  call void @anydsl_release(i32 2, ptr %3)
  %4 = load i32, ptr %result_4786, align 4
  ret i32 %4
}

declare ptr @anydsl_alloc(i32, i64) #0

declare void @anydsl_launch_kernel(i32, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, i32) #0

declare void @anydsl_copy_async(i32, ptr, i64, i32, ptr, i64, i64) #0

declare void @anydsl_synchronize(i32) #0

declare void @anydsl_release(i32, ptr) #0

attributes #0 = { "target-cpu"="x86-64" "target-features" }
