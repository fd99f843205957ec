// Usage: debuggee FILE ROUNDS [COMMAND]
// Loads an Artic program or a CPU kernel twice, and runs the second's `work`. From deep inside
// that, runs COMMAND, in which $PPID is this process.
#include <anydsl_jit.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

static const char *command;

void reached(int32_t depth)
{
    if (depth == 0 && command && system(command) != 0) // NOLINT(cert-env33-c)
        exit(EXIT_FAILURE);
}

static int run_program(const char *path, int32_t rounds)
{
    static char source[4096];
    FILE *file = fopen(path, "r");
    const uint32_t size = file ? (uint32_t)fread(source, 1, sizeof source, file) : 0;
    if (!file || fclose(file) != 0 || anydsl_compile(source, size, 3) < 0)
        return EXIT_FAILURE;
    ((void (*)(int32_t))anydsl_lookup_function(anydsl_compile(source, size, 3), "work"))(rounds);
    return EXIT_SUCCESS;
}

static int run_kernel(const char *path, int32_t rounds)
{
    anydsl_module_t module;
    if (anydsl_load_module(ANYDSL_HOST, &(anydsl_source_t){.name = path}, &module) != ANYDSL_OK)
        return EXIT_FAILURE;
    const uint32_t one[] = {1, 1, 1};
    const uint32_t size = sizeof rounds;
    anydsl_launch_kernel(ANYDSL_HOST, path, "work", one, one, (void *[]){&rounds}, &size, &size,
                         &size, (const uint8_t[]){0}, 1);
    anydsl_synchronize(ANYDSL_HOST);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    command = argc > 3 ? argv[3] : NULL;
    const int32_t rounds = (int32_t)strtol(argv[2], NULL, 10);
    return strstr(argv[1], ".art") ? run_program(argv[1], rounds) : run_kernel(argv[1], rounds);
}
