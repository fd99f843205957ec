; ModuleID = 'jit_00000000000000000000000000000000'
source_filename = "jit_00000000000000000000000000000000"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@calls_2305 = internal global i32 0

define i32 @answer() #0 {
answer:
  %0 = load i32, ptr @calls_2305, align 4
  %1 = tail call i32 @anydsl_device_count(i32 0)
  %2 = add nsw i32 %0, %1
  store i32 %2, ptr @calls_2305, align 4
  %3 = add nsw i32 %2, 41
  ret i32 %3
}

declare i32 @anydsl_device_count(i32) #0

attributes #0 = { "target-cpu"="x86-64" "target-features" }
