// The Linux side of bridge.h, for LD_PRELOAD.
#include "bridge.h"

#include <dlfcn.h>
#include <sys/mman.h>

__attribute__((constructor)) static void publish_loader(void)
{
    if (mmap(LINUX_LOADER, sizeof *LINUX_LOADER, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == LINUX_LOADER)
        *LINUX_LOADER = (struct linux_loader){dlopen, dlsym};
}
