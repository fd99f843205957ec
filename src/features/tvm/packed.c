#include "features/tvm/packed.h"

#include "base/diagnostic.h"
#include "base/hooks.h"
#include "base/intern.h"
#include "core/life/open.h"
#include "core/module/build.h"
#include "core/stream/stream.h"
#include "features/tvm/packed_function.h"
#include "features/tvm/packed_tensor.h"
#include "features/tvm/tvm_error.h"
#include "features/tvm/tvm_real.h"

#include <string.h>

#define MAX_ARGUMENT_BYTES (16 * MIB)
enum { MAX_ARGUMENTS = 4096, STORAGE_ALIGNMENT = 8 };

#define BIT(code) (UINT32_C(1) << (code))
enum {
    CODE_COUNT = 16,
    PLAIN_CODES = BIT(ANYDSL_PACKED_INT) | BIT(ANYDSL_PACKED_FLOAT) | BIT(ANYDSL_PACKED_HANDLE) |
                  BIT(ANYDSL_PACKED_NULL) | BIT(ANYDSL_PACKED_DTYPE) | BIT(ANYDSL_PACKED_DEVICE) |
                  BIT(ANYDSL_PACKED_BOOL),
    COPIED_CODES = BIT(ANYDSL_PACKED_TENSOR) | BIT(ANYDSL_PACKED_STRING) | BIT(ANYDSL_PACKED_BYTES),
    OBJECT_CODES = BIT(8) | BIT(9) | BIT(10) | BIT(13) | BIT(14),
};

/// The code of each of tvm-ffi's types, and the other way round.
static const int32_t ffi_codes[] = {
    ANYDSL_PACKED_NULL,   ANYDSL_PACKED_INT,   ANYDSL_PACKED_BOOL,   ANYDSL_PACKED_FLOAT,
    ANYDSL_PACKED_HANDLE, ANYDSL_PACKED_DTYPE, ANYDSL_PACKED_DEVICE, ANYDSL_PACKED_TENSOR,
    ANYDSL_PACKED_STRING, ANYDSL_PACKED_BYTES,
};
static const int32_t ffi_types[CODE_COUNT] = {
    [ANYDSL_PACKED_NULL] = 0,   [ANYDSL_PACKED_INT] = 1,    [ANYDSL_PACKED_BOOL] = 2,
    [ANYDSL_PACKED_FLOAT] = 3,  [ANYDSL_PACKED_HANDLE] = 4, [ANYDSL_PACKED_DTYPE] = 5,
    [ANYDSL_PACKED_DEVICE] = 6, [ANYDSL_PACKED_TENSOR] = 7, [ANYDSL_PACKED_STRING] = 8,
    [ANYDSL_PACKED_BYTES] = 9,
};
enum { FFI_FIRST_OBJECT = 64 };

struct ffi_cell {
    int32_t type;
    uint32_t zero;
    anydsl_value_t value;
};

typedef int32_t (*ffi_function)(void *handle, const struct ffi_cell *args, int32_t count,
                                struct ffi_cell *result);

/// Stored right after its command. For an `anydsl_packed_t`, the space of `cells` has the values
/// and then the codes. Copies of what the values point to come after it.
struct queued_call {
    struct packed_function function;
    anydsl_value_t *result;
    int32_t *result_code;
    int32_t count;
    int32_t device_id;
    uint32_t size; // Of all this.
    struct ffi_cell cells[];
};

static bool is_among(int32_t code, uint32_t codes)
{
    return (uint32_t)code < CODE_COUNT && (codes >> code & 1);
}

// ---- Running ------------------------------------------------------------------------------------

static anydsl_status_t fail_result(void)
{
    return fail(ANYDSL_UNSUPPORTED, "it returned an object, which needs TVM's own runtime");
}

static anydsl_status_t call_ffi(struct queued_call *call, void *context, int32_t *outcome,
                                anydsl_value_t *value, int32_t *code)
{
    const void *address = call->function.kernel->info.kernel;
    struct ffi_cell result = {0};
    *outcome = ((ffi_function)address)(context, call->cells, call->count, &result);
    if (*outcome != 0)
        return ANYDSL_OK;
    if ((uint32_t)result.type < COUNT_OF(ffi_codes)) {
        *value = result.value;
        *code = ffi_codes[result.type];
        return ANYDSL_OK;
    }
    int (*release)(void *) =
        result.type >= FFI_FIRST_OBJECT ? tvm_find_real_for(address, "TVMFFIObjectDecRef") : NULL;
    if (release)
        release(result.value.p);
    return fail_result();
}

/// A result must not point into the arguments, whose storage is about to be reused.
static anydsl_status_t check_result(const struct queued_call *call, anydsl_value_t *value,
                                    int32_t code)
{
    if (is_among(code, PLAIN_CODES))
        return ANYDSL_OK;
    if (!is_among(code, COPIED_CODES))
        return is_among(code, OBJECT_CODES)
                   ? fail_result()
                   : fail(ANYDSL_KERNEL_FAILED, "it returned the unknown type code %d", code);
    if ((uintptr_t)value->p - (uintptr_t)call >= call->size)
        return ANYDSL_OK;
    if (code != ANYDSL_PACKED_STRING)
        return fail(ANYDSL_UNSUPPORTED, "it returned an argument, whose copy ends with the call");
    value->s = intern(value->s);
    return value->s ? ANYDSL_OK : fail_memory();
}

static inline anydsl_status_t invoke(struct queued_call *call, void *context, anydsl_value_t *value,
                                     int32_t *code)
{
    const void *address = call->function.kernel->info.kernel;
    anydsl_value_t *values = (anydsl_value_t *)call->cells;
    struct tvm_call running = {.message = (char *)NULL};
    anydsl_status_t status = ANYDSL_OK;
    int32_t outcome = 0;
    tvm_current_call = &running;
    if (call->function.is_ffi)
        status = call_ffi(call, context, &outcome, value, code);
    else
        outcome = ((anydsl_packed_t)address)(values, (int32_t *)(values + call->count), call->count,
                                             value, code, context);
    tvm_current_call = NULL;
    if (outcome != 0)
        status = tvm_fail(&running, address, outcome);
    if (running.message)
        free(running.message);
    return status == ANYDSL_OK ? check_result(call, value, *code) : status;
}

static anydsl_status_t run(const struct command *command, const anydsl_context_t *hooks)
{
    struct queued_call *call = (struct queued_call *)(command + 1);
    anydsl_value_t value = {0};
    int32_t code = ANYDSL_PACKED_NULL;
    anydsl_status_t status = hooks ? hooks_open(hooks) : ANYDSL_OK;
    if (status == ANYDSL_OK) {
        status = invoke(call, hooks ? hooks->context : NULL, &value, &code);
        if (hooks)
            status = hooks_close(hooks, status);
    }
    if (call->result)
        *call->result = status == ANYDSL_OK ? value : (anydsl_value_t){0};
    if (call->result_code)
        *call->result_code = status == ANYDSL_OK ? code : ANYDSL_PACKED_NULL;
    if (status == ANYDSL_OK)
        return status;
    error_set("function '%s' on device %d: %s", call->function.name, call->device_id,
              error_message());
    return diagnostic_tag(status, call->function.kernel->diagnostic_id);
}

// ---- Queueing -----------------------------------------------------------------------------------

/// For a value that is not plain. Adds the bytes of its copy to `*storage`.
static anydsl_status_t check_value(anydsl_value_t value, int32_t code, size_t *storage)
{
    if (is_among(code, OBJECT_CODES))
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "type code %d is that of an object, which needs TVM's own runtime", code);
    if (!is_among(code, COPIED_CODES))
        return fail(ANYDSL_INVALID_ARGUMENT, "type code %d is unknown", code);
    const anydsl_bytes_t *bytes = value.p;
    if (!value.p || (code == ANYDSL_PACKED_BYTES && !bytes->data && bytes->size > 0))
        return fail(ANYDSL_INVALID_ARGUMENT, "its pointer is NULL");
    if (code == ANYDSL_PACKED_TENSOR)
        return packed_tensor_check(value.p, storage);
    const size_t size = code == ANYDSL_PACKED_STRING
                            ? strnlen(value.s, MAX_ARGUMENT_BYTES)
                            : sizeof *bytes + min_u64(bytes->size, MAX_ARGUMENT_BYTES);
    *storage += align_up(size + 1, STORAGE_ALIGNMENT);
    if (*storage > MAX_ARGUMENT_BYTES)
        return fail(ANYDSL_INVALID_ARGUMENT, "the arguments exceed the limit of %zu bytes",
                    (size_t)MAX_ARGUMENT_BYTES);
    return ANYDSL_OK;
}

/// Copies what a value points to, to `*next`, and moves that on.
static anydsl_status_t copy_value(struct stream *stream, anydsl_value_t value, int32_t code,
                                  bool is_ffi, char **next)
{
    if (code == ANYDSL_PACKED_TENSOR)
        return packed_tensor_copy(stream, value.p, is_ffi, next);
    anydsl_bytes_t bytes = code == ANYDSL_PACKED_BYTES ? *(const anydsl_bytes_t *)value.p
                                                       : (anydsl_bytes_t){value.s, strlen(value.s)};
    if (code == ANYDSL_PACKED_BYTES) {
        *(anydsl_bytes_t *)*next = (anydsl_bytes_t){*next + sizeof bytes, bytes.size};
        *next += sizeof bytes;
    }
    if (bytes.size > 0)
        memcpy(*next, bytes.data, bytes.size);
    (*next)[bytes.size] = '\0';
    *next += align_up(bytes.size + 1, STORAGE_ALIGNMENT);
    return ANYDSL_OK;
}

/// tvm-ffi compares whole cells, so the bits that a type does not use must be 0.
static struct ffi_cell to_cell(anydsl_value_t value, int32_t code)
{
    struct ffi_cell cell = {.type = ffi_types[code]};
    if (code == ANYDSL_PACKED_BOOL)
        cell.value.i = value.i != 0;
    else if (code == ANYDSL_PACKED_DTYPE)
        memcpy(&cell.value, &value, sizeof(uint32_t));
    else if (code != ANYDSL_PACKED_NULL)
        cell.value = value;
    return cell;
}

static anydsl_status_t fail_argument(anydsl_status_t status, size_t index)
{
    return fail(status, "argument %zu: %s", index, error_message());
}

static inline anydsl_status_t copy_arguments(struct stream *stream,
                                             const struct packed_request *request,
                                             struct queued_call *call)
{
    const size_t count = (size_t)request->count;
    const bool is_ffi = call->function.is_ffi;
    anydsl_value_t *values = (anydsl_value_t *)call->cells;
    int32_t *codes = (int32_t *)(values + count);
    char *next = (char *)(call->cells + count);
    for (size_t i = 0; i < count; i++) {
        anydsl_value_t value = request->values[i];
        const int32_t code = request->codes[i];
        if (COPIED_CODES >> code & 1) {
            char *copy = next;
            anydsl_status_t status = copy_value(stream, value, code, is_ffi, &next);
            if (status != ANYDSL_OK)
                return fail_argument(status, i);
            value.p = copy;
        }
        if (is_ffi) {
            call->cells[i] = to_cell(value, code);
        } else {
            values[i] = value;
            codes[i] = code;
        }
    }
    return ANYDSL_OK;
}

static inline anydsl_status_t submit(struct stream *stream, int32_t id,
                                     const struct packed_function *function,
                                     const struct packed_request *request)
{
    const size_t count = (size_t)request->count;
    size_t storage = sizeof(struct queued_call) + count * sizeof(struct ffi_cell);
    for (size_t i = 0; i < count; i++) {
        if (is_among(request->codes[i], PLAIN_CODES))
            continue;
        anydsl_status_t status = check_value(request->values[i], request->codes[i], &storage);
        if (status != ANYDSL_OK)
            return fail_argument(status, i);
    }
    struct command *command = NULL;
    TRY(stream_begin(stream, id, COMMAND_HOST_KERNEL, storage, &command));
    command->host_kernel.run = run;
    command->host_kernel.name = function->name;
    struct queued_call *call = (struct queued_call *)(command + 1);
    *call = (struct queued_call){*function,      request->result,     request->result_code,
                                 request->count, id & ID_DEVICE_MASK, (uint32_t)storage};
    anydsl_status_t status = copy_arguments(stream, request, call);
    if (status == ANYDSL_OK)
        return stream_commit(stream, command);
    stream_abandon(stream, command);
    return status;
}

anydsl_status_t packed_enqueue(int32_t id, const struct packed_request *request)
{
    struct stream *stream = NULL;
    TRY(stream_get(id, &stream));
    if (!request->file || !request->name)
        return fail(ANYDSL_INVALID_ARGUMENT, "`%s` is NULL", request->file ? "name" : "file");
    if (request->count < 0 || request->count > MAX_ARGUMENTS)
        return fail(ANYDSL_INVALID_ARGUMENT, "a count of %d arguments is not between 0 and %d",
                    request->count, MAX_ARGUMENTS);
    if (request->count > 0 && (!request->values || !request->codes))
        return fail(ANYDSL_INVALID_ARGUMENT, "`%s` is NULL", request->values ? "codes" : "args");

    struct packed_function function;
    TRY(packed_function_find(request->file, request->name, &function));
    anydsl_status_t status = submit(stream, id, &function, request);
    if (status == ANYDSL_OK)
        return status;
    error_set("function '%s' of '%s': %s", request->name, request->file, error_message());
    return diagnostic_tag(status, function.kernel->diagnostic_id);
}
