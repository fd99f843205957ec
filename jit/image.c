#include "image.h"

#include "os/libc.h"

const char *const image_extensions[IMAGE_PARTS] = {LIBRARY_EXTENSION, "cl", "spv", "cu", "nvvm",
                                                   "amdgpu"};

void image_append(struct text *image, const struct text *contents)
{
    const uint64_t size = contents->size;
    text_append(image, &size, sizeof size);
    text_append(image, text_string(contents), contents->size);
}

anydsl_status_t image_split(const struct text *image, struct image_part parts[IMAGE_PARTS])
{
    TRY(text_status(image));
    size_t at = 0;
    for (size_t i = 0; i < IMAGE_PARTS; i++) {
        uint64_t size = 0;
        if (image->size - at < sizeof size)
            return fail(ANYDSL_INVALID_ARTIFACT, "the compiled program lacks a part");
        memcpy(&size, image->data + at, sizeof size);
        at += sizeof size;
        if (size > image->size - at)
            return fail(ANYDSL_INVALID_ARTIFACT, "the compiled program is truncated");
        parts[i] = (struct image_part){image->data + at, size};
        at += size;
    }
    return ANYDSL_OK;
}
