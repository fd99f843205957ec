// Under Wine, a Windows program is a Linux process, and can call Linux's libraries once it knows
// where `dlopen` is. bridge_preload.c leaves that at a fixed address.
#pragma once

struct linux_loader {
    __attribute__((sysv_abi)) void *(*open)(const char *path, int flags);
    __attribute__((sysv_abi)) void *(*find)(void *library, const char *name);
};

#define LINUX_LOADER ((struct linux_loader *)0x5AD500000000)
