// libFuzzer's entry. `FUZZ_TARGET` names the target; without it, the program lists them.
#include "hardening/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct target *chosen = targets;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("FUZZ_TARGET");
    for (; chosen->name; chosen++) {
        if (!name)
            puts(chosen->name);
        else if (strcmp(name, chosen->name) == 0)
            return 0;
    }
    exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run_target(chosen, data, size);
    return 0;
}
