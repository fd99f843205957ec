// What the library shares with its companion, which gives these functions TVM's names.
#pragma once

#include <stdint.h>

#define TVM_COMPANION_FILE LIBRARY_FILE("runtime_tvm")

/// TVM's `TVMParallelGroupEnv`.
struct tvm_group {
    void *team;
    int32_t task_count;
};

typedef int (*tvm_task)(int task_id, struct tvm_group *group, void *data);

struct tvm_backend {
    void *(*allocate)(int device_type, int device_id, uint64_t size, int type_code, int type_bits);
    int (*release)(int device_type, int device_id, void *pointer);
    int (*launch)(tvm_task task, void *data, int task_count);
    int (*barrier)(int task_id, struct tvm_group *group);
    void (*set_error)(const char *message);
    void (*raise)(const char *kind, const char *message);
    void (*raise_parts)(const char *kind, const char **parts, int32_t count);
};

/// The companion's. Called before any module can use it.
void anydsl_tvm_attach(const struct tvm_backend *functions);
