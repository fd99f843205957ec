#include "platforms/cuda/source.h"

#include "formats/signatures.h"
#include "platforms/cuda/declarations.h"
#include "platforms/cuda/flags.h"
#include "platforms/cuda/image.h"
#include "platforms/cuda/nvcc.h"
#include "platforms/cuda/nvrtc.h"
#include "platforms/cuda/toolkit.h"

/// What to install, for a failure without nvcc.
static const char *advice(void)
{
    char path[PATH_MAX];
    if (!cuda_find_file("include", "cuda_fp16.h", path) ||
        !(cuda_find_file("include/cccl", "cuda/std/version", path) ||
          cuda_find_file("include", "cuda/std/version", path)))
        return "The CUDA toolkit's headers were not found, and standard headers need them too: "
               "install its packages cuda-cudart-dev and cuda-cccl, and set CUDA_HOME.";
    return "If the file has host code or needs other headers or flags, install nvcc and g++.";
}

/// NVRTC has just failed. Either compiler may be the one whose message shows the mistake.
static anydsl_status_t try_nvcc(struct cuda_job *job)
{
    struct text first = job->log;
    job->log = (struct text){0};
    cuda_job_clear(job);
    anydsl_status_t status = nvcc_compile(job);
    if (status == ANYDSL_COMPILE_FAILED) {
        const char *log = text_string(&first);
        if (memmem(error_message(), strlen(error_message()), log, strcspn(log, "\n")))
            error_set("nvcc: %s", error_message());
        else
            error_set("nvcc: %s\nNVRTC, which was tried first:\n%s", error_message(), log);
    }
    text_free(&first);
    return status;
}

/// Leaves `*compiler` at the one that took the source. NVRTC is first given nothing more, since a
/// source that was written for it may define standard names itself.
static anydsl_status_t try_each(struct cuda_job *job, cuda_compiler **compiler)
{
    anydsl_status_t status = (*compiler = nvrtc_compile)(job);
    if (!job->not_understood)
        return status;
    cuda_job_clear(job);
    status = (*compiler = nvrtc_compile_standard)(job);
    if (!job->not_understood)
        return status;
    char nvcc[PATH_MAX];
    if (nvcc_find(nvcc)) {
        *compiler = nvcc_compile;
        return try_nvcc(job);
    }
    cuda_job_clear(job);
    status = (*compiler = nvrtc_compile_all_for_device)(job);
    return job->not_understood ? fail(status, "%s%s", error_message(), advice()) : status;
}

static anydsl_status_t compile(struct cuda_job *job, struct text *signatures)
{
    cuda_compiler *compiler = NULL;
    TRY(try_each(job, &compiler));
    if (job->source->log)
        text_append(job->source->log, text_string(&job->log), job->log.size);
    const char *symbol = job->symbols.data;
    FOR_EACH_STRING (instance, job->kernels) {
        signatures_add_alias(signatures, instance, symbol);
        symbol += strlen(symbol) + 1;
    }
    const struct code image = {.format =
                                   &cuda_formats[job->cubin ? CUDA_FORMAT_CUBIN : CUDA_FORMAT_PTX],
                               .path = job->source->path,
                               .data = text_string(&job->code),
                               .size = job->code.size};
    TRY(declarations_find(compiler, job, &image, signatures));
    return text_status(signatures);
}

/// AnyDSL's `cuda_vprintf` calls `vprintf` in assembly, and leaves it to the runtime to declare. A
/// compiler does so for any `printf` that it keeps.
static anydsl_status_t declare_vprintf(struct code *source, struct text *longer)
{
    if (!strstr(source->data, ", vprintf, ("))
        return ANYDSL_OK;
    text_printf(longer,
                "%s\n\n__attribute__((used)) __device__ void anydsl_declare_vprintf() "
                "{ printf(\" \"); }\n",
                source->data);
    source->data = text_string(longer);
    source->size = longer->size;
    return text_status(longer);
}

anydsl_status_t cuda_source_compile(const struct code *source, int architecture, const char *suffix,
                                    bool *cubin, struct text *output, struct text *signatures)
{
    struct cuda_flags flags = {0};
    anydsl_status_t status = cuda_flags_read(source->flags, architecture, &flags);
    struct code whole = *source;
    struct text longer = {0};
    if (status == ANYDSL_OK)
        status = declare_vprintf(&whole, &longer);
    struct cuda_job job = {.source = &whole,
                           .flags = &flags,
                           .kernels = &flags.instances,
                           .architecture = architecture,
                           .suffix = flags.suffix ? flags.suffix : suffix,
                           .cubin = *cubin};
    if (status == ANYDSL_OK)
        status = compile(&job, signatures);
    *cubin = job.cubin;
    text_append(output, text_string(&job.code), job.code.size);
    cuda_job_clear(&job);
    cuda_flags_free(&flags);
    text_free(&longer);
    return status == ANYDSL_OK ? text_status(output) : status;
}
