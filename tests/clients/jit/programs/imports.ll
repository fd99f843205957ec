; ModuleID = 'jit_00000000000000000000000000000000'
source_filename = "jit_00000000000000000000000000000000"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @answer() #0 {
answer:
  %0 = tail call i32 @from_library()
  %1 = tail call i32 @from_executable()
  %2 = add nsw i32 %0, %1
  ret i32 %2
}

declare i32 @from_library() #0

declare i32 @from_executable() #0

attributes #0 = { "target-cpu"="x86-64" "target-features" }
