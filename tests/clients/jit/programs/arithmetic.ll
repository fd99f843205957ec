; ModuleID = 'jit_00000000000000000000000000000000'
source_filename = "jit_00000000000000000000000000000000"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@_5348 = internal constant [19 x i8] c"\0A  %1 = fmul float\00"

define float @exponential(float %x_5315) #0 {
exponential:
  %0 = tail call i32 @anydsl_device_count(i32 0)
  %1 = tail call float @llvm.exp.f32(float %x_5315)
  %2 = sitofp i32 %0 to float
  %3 = fmul float %1, %2
  ret float %3
}

declare i32 @anydsl_device_count(i32) #0

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.exp.f32(float) #1

define void @divide_four(ptr %a_5276, float %b_5277) #0 {
divide_four:
  %0 = load float, ptr %a_5276, align 4
  %1 = fdiv float %0, %b_5277
  store float %1, ptr %a_5276, align 4
  %2 = getelementptr inbounds i8, ptr %a_5276, i64 4
  %3 = load float, ptr %2, align 4
  %4 = fdiv float %3, %b_5277
  store float %4, ptr %2, align 4
  %5 = getelementptr inbounds i8, ptr %a_5276, i64 8
  %6 = load float, ptr %5, align 4
  %7 = fdiv float %6, %b_5277
  store float %7, ptr %5, align 4
  %8 = getelementptr inbounds i8, ptr %a_5276, i64 12
  %9 = load float, ptr %8, align 4
  %10 = fdiv float %9, %b_5277
  store float %10, ptr %8, align 4
  ret void
}

define double @multiply_subtract(double %a_5264, double %b_5265, double %c_5266) #0 {
multiply_subtract:
  %0 = fmul double %a_5264, %b_5265
  %1 = fsub double %0, %c_5266
  ret double %1
}

define float @multiply_add(float %a_5247, float %b_5248, float %c_5249) #0 {
multiply_add:
  %0 = fmul float %a_5247, %b_5248
  %1 = fadd float %0, %c_5249
  ret float %1
}

define ptr @text() #0 {
text:
  ret ptr @_5348
}

attributes #0 = { "target-cpu"="x86-64" "target-features" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) "target-cpu"="x86-64" "target-features" }
