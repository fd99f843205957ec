// The toolkit's NVRTC, except that each cubin is followed by its PTX, which is what the simulated
// driver runs. The ELF header's entry point, unused in a cubin, says where the PTX starts.
#include <dlfcn.h>
#include <elf.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)
#include <nvrtc.h>
#pragma GCC visibility pop

static void *find_real(const char *name)
{
    void *library = dlopen(SIM_REAL_NVRTC, RTLD_NOW | RTLD_LOCAL);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function) {
        fprintf(stderr, "simulated driver: %s\n", dlerror());
        abort();
    }
    return function;
}

#define REAL(name) ((__typeof__(name) *)find_real(#name))

#define FORWARD(name, parameters, ...)                                                             \
    nvrtcResult name parameters                                                                    \
    {                                                                                              \
        return REAL(name)(__VA_ARGS__);                                                            \
    }

// clang-format off
FORWARD(nvrtcVersion, (int *major, int *minor), major, minor)
FORWARD(nvrtcGetNumSupportedArchs, (int *count), count)
FORWARD(nvrtcGetSupportedArchs, (int *numbers), numbers)
FORWARD(nvrtcCreateProgram,
        (nvrtcProgram *program, const char *source, const char *name, int count,
         const char *const *headers, const char *const *names),
        program, source, name, count, headers, names)
FORWARD(nvrtcDestroyProgram, (nvrtcProgram *program), program)
FORWARD(nvrtcCompileProgram, (nvrtcProgram program, int count, const char *const *options),
        program, count, options)
FORWARD(nvrtcAddNameExpression, (nvrtcProgram program, const char *const name), program, name)
FORWARD(nvrtcGetLoweredName, (nvrtcProgram program, const char *const name, const char **symbol),
        program, name, symbol)
FORWARD(nvrtcGetProgramLogSize, (nvrtcProgram program, size_t *size), program, size)
FORWARD(nvrtcGetProgramLog, (nvrtcProgram program, char *log), program, log)
FORWARD(nvrtcGetPTXSize, (nvrtcProgram program, size_t *size), program, size)
FORWARD(nvrtcGetPTX, (nvrtcProgram program, char *ptx), program, ptx)
// clang-format on

const char *nvrtcGetErrorString(nvrtcResult result)
{
    return REAL(nvrtcGetErrorString)(result);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size)
{
    size_t ptx_size = 0;
    nvrtcResult result = REAL(nvrtcGetCUBINSize)(program, size);
    if (result == NVRTC_SUCCESS && *size > 0)
        result = REAL(nvrtcGetPTXSize)(program, &ptx_size);
    *size += ptx_size;
    return result;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin)
{
    size_t size = 0;
    nvrtcResult result = REAL(nvrtcGetCUBINSize)(program, &size);
    if (result == NVRTC_SUCCESS)
        result = REAL(nvrtcGetCUBIN)(program, cubin);
    if (result != NVRTC_SUCCESS || size == 0)
        return result;
    Elf64_Addr entry = size;
    memcpy(cubin + offsetof(Elf64_Ehdr, e_entry), &entry, sizeof entry);
    return REAL(nvrtcGetPTX)(program, cubin + size);
}
