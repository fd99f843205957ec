// From a source to its image: by way of this process's memory, the cache, or the compilers. Both
// calls block while another thread builds the same program, and only then.
#pragma once

#include "image.h"
#include "request.h"

/// Loads the image too. Sets `key` on success.
anydsl_status_t build_program(const struct request *request, int32_t *key);

/// Fills `image`, which the caller frees in either case, and names its module.
anydsl_status_t build_image(const struct request *request, char module[MODULE_NAME_BYTES],
                            struct text *image);
