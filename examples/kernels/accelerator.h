// The device context of device_context.c.
#pragma once

#include <stdbool.h>

struct accelerator {
    bool powered, claimed;
    int jobs;
};
