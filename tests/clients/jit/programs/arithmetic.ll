; ModuleID = 'jit_00000000000000000000000000000000'
source_filename = "jit_00000000000000000000000000000000"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@_3629 = internal constant [19 x i8] c"\0A  %1 = fmul float\00"

define double @multiply_subtract(double %a_3568, double %b_3569, double %c_3570) #0 {
multiply_subtract:
  %0 = fmul double %a_3568, %b_3569
  %1 = fsub double %0, %c_3570
  ret double %1
}

define float @exponential(float %x_3589) #0 {
exponential:
  %0 = tail call i32 @anydsl_device_count(i32 0)
  %1 = tail call float @llvm.exp.f32(float %x_3589)
  %2 = sitofp i32 %0 to float
  %3 = fmul float %1, %2
  ret float %3
}

declare i32 @anydsl_device_count(i32) #0

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.exp.f32(float) #1

define float @multiply_add(float %a_3579, float %b_3580, float %c_3581) #0 {
multiply_add:
  %0 = fmul float %a_3579, %b_3580
  %1 = fadd float %0, %c_3581
  ret float %1
}

define ptr @text() #0 {
text:
  ret ptr @_3629
}

attributes #0 = { "target-cpu"="x86-64" "target-features" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) "target-cpu"="x86-64" "target-features" }
