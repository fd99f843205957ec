#include "hardening/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void run_target(const struct target *target, const void *data, size_t size)
{
    char *copy = calloc(size + 1, 1);
    HOLDS(copy);
    if (size > 0)
        memcpy(copy, data, size);
    target->run((struct input){copy, size});
    free(copy);
}

void broken(const char *file, int line, const char *what)
{
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, what);
    abort();
}

char *next_field(struct input *input)
{
    char *field = input->data;
    size_t length = strcspn(field, "\f");
    field[length] = '\0';
    length += length < input->size;
    *input = (struct input){field + length, input->size - length};
    return field;
}

void put_file(const char *path, const void *data, size_t size)
{
    // Some file systems write a file to disk when it was emptied and is closed.
    remove(path);
    FILE *file = fopen(path, "wb");
    HOLDS(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

bool may_name_other_files(struct input input)
{
    return memmem(input.data, input.size, "..", 2) || memmem(input.data, input.size, "\"/", 2) ||
           memmem(input.data, input.size, "</", 2);
}
