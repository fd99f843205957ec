// TVM's parallel tasks. They run on the thread pool, which does not promise that they run at the
// same time. So the first to reach a barrier spawns a thread for each task that has not started
// yet.
#pragma once

#include "features/tvm/tvm_companion.h"

int tvm_parallel_launch(tvm_task task, void *data, int task_count);
int tvm_parallel_barrier(int task_id, struct tvm_group *group);
