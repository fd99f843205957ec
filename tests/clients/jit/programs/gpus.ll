; ModuleID = 'jit_00000000000000000000000000000000'
source_filename = "jit_00000000000000000000000000000000"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@0 = private unnamed_addr constant [6 x i8] c"_5429\00", align 1
@1 = private unnamed_addr constant [40 x i8] c"jit_00000000000000000000000000000000.cu\00", align 1
@2 = private unnamed_addr constant [6 x i8] c"_5458\00", align 1
@3 = private unnamed_addr constant [44 x i8] c"jit_00000000000000000000000000000000.amdgpu\00", align 1
@4 = private unnamed_addr constant [6 x i8] c"_5485\00", align 1
@5 = private unnamed_addr constant [42 x i8] c"jit_00000000000000000000000000000000.nvvm\00", align 1

define void @on_cuda(i32 %index_5419, ptr %out_5420) #0 {
on_cuda:
  %0 = alloca [3 x i32], align 4
  %1 = alloca [3 x i32], align 4
  %2 = alloca ptr, align 8
  %types = alloca [1 x i8], align 1
  %allocs = alloca [1 x i32], align 4
  %aligns = alloca [1 x i32], align 4
  %sizes = alloca [1 x i32], align 4
  %args = alloca [1 x ptr], align 8
  %3 = shl i32 %index_5419, 4
  %4 = or disjoint i32 %3, 1
  store ptr %out_5420, ptr %2, align 8
  store ptr %2, ptr %args, align 8
  store i32 8, ptr %sizes, align 4
  store i32 8, ptr %aligns, align 4
  store i32 8, ptr %allocs, align 4
  store i8 1, ptr %types, align 1
  store i32 1, ptr %1, align 4
  %.repack1 = getelementptr inbounds i8, ptr %1, i64 4
  store i32 1, ptr %.repack1, align 4
  %.repack2 = getelementptr inbounds i8, ptr %1, i64 8
  store i32 1, ptr %.repack2, align 4
  store i32 1, ptr %0, align 4
  %.repack3 = getelementptr inbounds i8, ptr %0, i64 4
  store i32 1, ptr %.repack3, align 4
  %.repack4 = getelementptr inbounds i8, ptr %0, i64 8
  store i32 1, ptr %.repack4, align 4
  call void @anydsl_launch_kernel(i32 %4, ptr nonnull @1, ptr nonnull @0, ptr nonnull %1, ptr nonnull %0, ptr nonnull %args, ptr nonnull %sizes, ptr nonnull %aligns, ptr nonnull %allocs, ptr nonnull %types, i32 1)
  ret void
}

declare void @anydsl_launch_kernel(i32, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, i32) #0

define void @on_hsa(i32 %index_5455, ptr %out_5456) #0 {
on_hsa:
  %0 = alloca [3 x i32], align 4
  %1 = alloca [3 x i32], align 4
  %2 = alloca ptr, align 8
  %types = alloca [1 x i8], align 1
  %allocs = alloca [1 x i32], align 4
  %aligns = alloca [1 x i32], align 4
  %sizes = alloca [1 x i32], align 4
  %args = alloca [1 x ptr], align 8
  %3 = shl i32 %index_5455, 4
  %4 = or disjoint i32 %3, 3
  store ptr %out_5456, ptr %2, align 8
  store ptr %2, ptr %args, align 8
  store i32 8, ptr %sizes, align 4
  store i32 8, ptr %aligns, align 4
  store i32 8, ptr %allocs, align 4
  store i8 1, ptr %types, align 1
  store i32 1, ptr %1, align 4
  %.repack1 = getelementptr inbounds i8, ptr %1, i64 4
  store i32 1, ptr %.repack1, align 4
  %.repack2 = getelementptr inbounds i8, ptr %1, i64 8
  store i32 1, ptr %.repack2, align 4
  store i32 1, ptr %0, align 4
  %.repack3 = getelementptr inbounds i8, ptr %0, i64 4
  store i32 1, ptr %.repack3, align 4
  %.repack4 = getelementptr inbounds i8, ptr %0, i64 8
  store i32 1, ptr %.repack4, align 4
  call void @anydsl_launch_kernel(i32 %4, ptr nonnull @3, ptr nonnull @2, ptr nonnull %1, ptr nonnull %0, ptr nonnull %args, ptr nonnull %sizes, ptr nonnull %aligns, ptr nonnull %allocs, ptr nonnull %types, i32 1)
  ret void
}

define void @on_nvvm(i32 %index_5482, ptr %out_5483) #0 {
on_nvvm:
  %0 = alloca [3 x i32], align 4
  %1 = alloca [3 x i32], align 4
  %2 = alloca ptr, align 8
  %types = alloca [1 x i8], align 1
  %allocs = alloca [1 x i32], align 4
  %aligns = alloca [1 x i32], align 4
  %sizes = alloca [1 x i32], align 4
  %args = alloca [1 x ptr], align 8
  %3 = shl i32 %index_5482, 4
  %4 = or disjoint i32 %3, 1
  store ptr %out_5483, ptr %2, align 8
  store ptr %2, ptr %args, align 8
  store i32 8, ptr %sizes, align 4
  store i32 8, ptr %aligns, align 4
  store i32 8, ptr %allocs, align 4
  store i8 1, ptr %types, align 1
  store i32 1, ptr %1, align 4
  %.repack1 = getelementptr inbounds i8, ptr %1, i64 4
  store i32 1, ptr %.repack1, align 4
  %.repack2 = getelementptr inbounds i8, ptr %1, i64 8
  store i32 1, ptr %.repack2, align 4
  store i32 1, ptr %0, align 4
  %.repack3 = getelementptr inbounds i8, ptr %0, i64 4
  store i32 1, ptr %.repack3, align 4
  %.repack4 = getelementptr inbounds i8, ptr %0, i64 8
  store i32 1, ptr %.repack4, align 4
  call void @anydsl_launch_kernel(i32 %4, ptr nonnull @5, ptr nonnull @4, ptr nonnull %1, ptr nonnull %0, ptr nonnull %args, ptr nonnull %sizes, ptr nonnull %aligns, ptr nonnull %allocs, ptr nonnull %types, i32 1)
  ret void
}

attributes #0 = { "target-cpu"="x86-64" "target-features" }
