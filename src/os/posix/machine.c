#include "os/machine.h"

#include <sys/utsname.h>

void os_machine_name(char *buffer, size_t capacity)
{
    struct utsname system;
    snprintf(buffer, capacity, "%s", uname(&system) == 0 ? system.machine : "unknown");
}

bool processor_is_emulated(void)
{
    const char *preloaded = secure_getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "vgpreload_core");
}
