// The parsers of the library.
#include "hardening/fuzz/fuzz.h"

const struct target targets[] = {
    {"artifact", fuzz_artifact},
    {"cache_entry", fuzz_cache_entry},
    {"jit_image", fuzz_jit_image},
    {"clbin", fuzz_clbin},
    {"spirv", fuzz_spirv},
    {"library", fuzz_library},
#ifdef HAVE_CUDA
    {"cubin", fuzz_cubin},
    {"ptx", fuzz_ptx},
#endif
#ifdef HAVE_HSA
    {"code_object", fuzz_code_object},
    {"metadata", fuzz_metadata},
#endif
    {"source", fuzz_source},
    {"includes", fuzz_includes},
    {"outline", fuzz_outline},
    {"opencl", fuzz_opencl},
    {"wrappers", fuzz_wrappers},
    {"compilers", fuzz_compilers},
    {"words", fuzz_words},
    {"environment", fuzz_environment},
    {"cgroup", fuzz_cgroup},
    {"targets", fuzz_targets},
    {"json_text", fuzz_json_text},
    {0},
};
