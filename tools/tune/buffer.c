#include "tune/buffer.h"

#include "devices.h"

// Whole pages keep the vector's alignment.
enum { PAGE_BYTES = 4096, LEAST_GUARD_BYTES = 65536, MOST_GUARD_BYTES = 1 << 20 };
enum { SMALL_EXPONENT = 0x10 };

/// Floats are tiny and positive, and when inverted huge and negative. So no sum, product, minimum
/// or maximum with another number leaves both as they were.
static void fill_guards(const struct buffer *buffer, size_t index)
{
    const struct element_type type = buffer->argument->type;
    anydsl_random_seed(0);
    for (size_t i = 0; i < buffer->before + buffer->after; i++) {
        const bool has_exponent = type.kind == REAL && (i + 1) % type.size == 0;
        buffer->guards[i] =
            has_exponent ? SMALL_EXPONENT : (unsigned char)(anydsl_random_val_u64() + index);
    }
}

void buffer_create(struct buffer *buffer, const struct argument *argument, size_t index,
                   int32_t device)
{
    const size_t size = argument_bytes(argument);
    size_t guard = size < MOST_GUARD_BYTES ? size / PAGE_BYTES * PAGE_BYTES : MOST_GUARD_BYTES;
    guard = guard > LEAST_GUARD_BYTES ? guard : LEAST_GUARD_BYTES;
    // An OpenCL kernel gets a buffer only from its start.
    const size_t before = platform_of_device(device) == ANYDSL_OPENCL ? 0 : guard;
    *buffer = (struct buffer){argument, device, .before = before, .after = guard};
    buffer->allocation = anydsl_alloc(device, (int64_t)(before + size + guard));
    buffer->pointer = (char *)buffer->allocation + before;
    buffer->guards = allocate(1, before + guard);
    buffer->guards_seen = allocate(1, before + guard);
    buffer->actual = allocate(1, size);
    fill_guards(buffer, index);
}

static void upload(const struct buffer *buffer, size_t offset, const void *data, size_t size)
{
    anydsl_copy(ANYDSL_HOST, data, 0, buffer->device, buffer->allocation, (int64_t)offset,
                (int64_t)size);
}

static void download(const struct buffer *buffer, size_t offset, void *data, size_t size)
{
    anydsl_copy(buffer->device, buffer->allocation, (int64_t)offset, ANYDSL_HOST, data, 0,
                (int64_t)size);
}

void buffer_write(const struct buffer *buffer, const void *data)
{
    upload(buffer, buffer->before, data, argument_bytes(buffer->argument));
}

void buffer_read(const struct buffer *buffer, void *data)
{
    download(buffer, buffer->before, data, argument_bytes(buffer->argument));
}

void buffer_set_guards(struct buffer *buffer, bool inverted)
{
    if (buffer->guards_are_inverted != inverted)
        for (size_t i = 0; i < buffer->before + buffer->after; i++)
            buffer->guards[i] = (unsigned char)~buffer->guards[i];
    buffer->guards_are_inverted = inverted;
    upload(buffer, 0, buffer->guards, buffer->before);
    upload(buffer, buffer->before + argument_bytes(buffer->argument),
           buffer->guards + buffer->before, buffer->after);
}

bool buffer_check_guards(const struct buffer *buffer, struct problem *problem)
{
    const struct argument *argument = buffer->argument;
    download(buffer, 0, buffer->guards_seen, buffer->before);
    download(buffer, buffer->before + argument_bytes(argument),
             buffer->guards_seen + buffer->before, buffer->after);
    const size_t size = buffer->before + buffer->after;
    const size_t at = data_first_difference(buffer->guards, buffer->guards_seen, size);
    if (at == size)
        return true;
    const bool is_before = at < buffer->before;
    const ptrdiff_t element = (ptrdiff_t)(at / argument->type.size) -
                              (ptrdiff_t)(buffer->before / argument->type.size) +
                              (is_before ? 0 : (ptrdiff_t)argument->count);
    snprintf(problem->text, sizeof problem->text, "it writes %s[%td], which is %s", argument->name,
             element, is_before ? "before the start" : "past the end");
    return false;
}
