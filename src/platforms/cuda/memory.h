// Device, pinned and unified memory. All of it shares one address space with the host.
#pragma once

#include "platforms/platform.h"

anydsl_status_t cuda_alloc(void *device, struct memory *memory);
void cuda_free(void *device, const struct memory *memory);
anydsl_status_t cuda_device_pointer(void *device, void *host_pointer, void **pointer);
