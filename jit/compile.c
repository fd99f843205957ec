#include "compile.h"

#include "base/file.h"
#include "base/numbers.h"
#include "configured.h"
#include "image.h"
#include "ir.h"
#include "library.h"
#include "program.h"

#define OUTPUT_LIMIT GIB

static const unsigned char bindings[] = {BINDINGS_BYTES};

// A crash of clang would leave a reproducer in the temporary folder. Thorin vectorizes nothing, so
// loops gain from clang's passes. But packing scalars made a ray tracer's traversal 15% slower.
static const char object_options[] =
    "-c -fPIC -fno-slp-vectorize -fno-crash-diagnostics -Wno-override-module";
// Symbolic binding keeps a program's functions from being displaced by others of the same name.
static const char ld_options[] = "-shared -Bsymbolic --build-id --eh-frame-hdr --hash-style=gnu "
                                 "--as-needed -l:libm.so.6 -l:libc.so.6 -l:libgcc_s.so.1";
static const char clang_link_options[] = "-shared -Wl,-Bsymbolic -Wl,--build-id -lm";

struct job {
    const struct toolchain *toolchain;
    const struct request *request;
    const char *module, *source_path;
    char *scratch;
    struct text ir;                // As clang gets it. Empty until artic has run.
    struct failure *artic_failure; // Or NULL.
    bool lacks_name, cannot_parse; // Why the last compiler failed.
};

void compile_identify(const struct request *request, struct text *identity)
{
    text_printf(identity, "%s %s -O%u %d %s %zu;", object_options, ld_options, request->opt,
                request->with_lines, request->cpu ? request->cpu->name : "", request->size);
    text_append(identity, request->source, request->size);
    text_append(identity, bindings, sizeof bindings);
    program_list_imports(identity);
}

static anydsl_status_t name_file(const struct job *job, const char *stem, const char *extension,
                                 char path[PATH_MAX])
{
    const bool fits = path_format(path, "%s/%s.%s", job->scratch, stem, extension);
    return file_status(fits ? 0 : ENAMETOOLONG, "use", job->scratch);
}

static anydsl_status_t write_source(const struct job *job, const char *stem, const void *data,
                                    size_t size)
{
    char path[PATH_MAX];
    TRY(name_file(job, stem, "art", path));
    return file_write(path, data, size);
}

/// Gives `ANYDSL_NOT_FOUND` if the compilers made no such file. Reads it unless `contents` is NULL.
static anydsl_status_t find_output(const struct job *job, const char *extension,
                                   struct text *contents)
{
    char path[PATH_MAX];
    TRY(name_file(job, job->module, extension, path));
    const int error = os_file_access(path, FILE_EXISTS);
    TRY(error == ENOENT ? ANYDSL_NOT_FOUND : file_status(error, "look at", path));
    return contents ? file_read(path, OUTPUT_LIMIT, contents) : ANYDSL_OK;
}

static void read_complaint(struct job *job, const char *log)
{
    job->lacks_name = strstr(log, "unknown identifier") != NULL;
    job->cannot_parse =
        strstr(log, "<stdin>:") != NULL; // Only clang's parser names a line of the IR.
}

/// Runs and frees `line`, which must make the module's file of that extension.
static anydsl_status_t run(struct job *job, struct command_line *line, const char *extension)
{
    struct text log = {0};
    line->directory = job->scratch;
    anydsl_status_t status = process_run(line, &log);
    if (status == ANYDSL_OK && (status = find_output(job, extension, NULL)) == ANYDSL_NOT_FOUND)
        status = fail(ANYDSL_COMPILE_FAILED, "'%s' made no .%s file:\n%s", line->words.data,
                      extension, text_string(&log));
    if (status == ANYDSL_OK && job->request->log_level < LOG_ERROR)
        fputs(text_string(&log), stderr);
    read_complaint(job, status == ANYDSL_COMPILE_FAILED ? text_string(&log) : "");
    text_free(&log);
    command_line_free(line);
    return status;
}

static anydsl_status_t add_library(const struct job *job, struct command_line *line)
{
    struct text uses = {0};
    struct text needed = {0};
    text_append(&uses, bindings, sizeof bindings);
    text_append(&uses, job->request->source, job->request->size);
    const anydsl_status_t status = library_choose(&job->toolchain->library, &uses, &needed);
    FOR_EACH_STRING (file, &needed)
        command_line_add(line, "%s", file);
    text_free(&needed);
    text_free(&uses);
    return status;
}

static void add_artic_options(const struct request *request, struct command_line *line)
{
    static const char *const levels[] = {"debug", "verbose", "info", "warn", "error"};
    // At -O3 Thorin inlines a parallel loop's body, before `ir_edit` can save its lines.
    command_line_add(line, "-O%u", request->with_lines && request->opt == 3 ? 2 : request->opt);
    if (request->with_lines)
        command_line_add(line, "-g");
    if (request->cpu) {
        const char *target = request->cpu->target;
        command_line_add(line, "--host-triple");
        command_line_add(line, "%.*s" TRIPLE_ENDING,
                         (int)(strcspn(target, "-") - strlen(MACHINE_ENDING)), target);
        command_line_add(line, "--host-cpu");
        command_line_add(line, "%s", request->cpu->name);
    }
    command_line_add(line, "--log-level");
    command_line_add(line, "%s", levels[request->log_level]);
}

static anydsl_status_t run_artic(struct job *job)
{
    // The user's source is a file of its own, so that messages count its lines from 1.
    TRY(write_source(job, "anydsl", bindings, sizeof bindings));
    TRY(write_source(job, "program", job->request->source, job->request->size));

    struct command_line line = {0};
    command_line_add(&line, "%s", job->toolchain->artic.data);
    anydsl_status_t status = add_library(job, &line);
    if (status != ANYDSL_OK) {
        command_line_free(&line);
        return status;
    }
    command_line_add_words(&line, "anydsl.art program.art --emit-llvm --no-color");
    add_artic_options(job->request, &line);
    command_line_add(&line, "-o");
    command_line_add(&line, "%s", job->module);

    status = run(job, &line, "ll");
    if (job->lacks_name && job->toolchain->library.size == 0)
        error_set("%s\nAnyDSL's standard library was left out. If the program uses it, %s.",
                  error_message(), PLATFORMS_ADVICE);
    TRY(status);
    status = find_output(job, "hls", NULL);
    if (status == ANYDSL_OK)
        return fail(ANYDSL_UNSUPPORTED, "the program has kernels for an FPGA, which cannot be run");
    return status == ANYDSL_NOT_FOUND ? ANYDSL_OK : status;
}

static anydsl_status_t read_ir(struct job *job)
{
    struct text ir = {0};
    const anydsl_status_t status = find_output(job, "ll", &ir);
    if (status == ANYDSL_OK)
        ir_edit(ir.data, job->source_path, &job->ir);
    text_free(&ir);
    return status == ANYDSL_OK ? text_status(&job->ir) : status;
}

/// artic runs while clang starts: each spends most of a small program's time on loading LLVM.
static const char *make_ir(void *context, size_t *size)
{
    struct job *job = context;
    if (job->ir.size == 0) {
        anydsl_status_t status = run_artic(job);
        if (status != ANYDSL_OK || (status = read_ir(job)) != ANYDSL_OK)
            job->artic_failure = failure_capture(status);
    }
    *size = job->artic_failure ? 0 : job->ir.size;
    return job->ir.data;
}

static anydsl_status_t run_linker(struct job *job, const char *linker, const char *options)
{
    struct command_line line = {0};
    command_line_add(&line, "%s", linker);
    command_line_add(&line, "%s.o", job->module);
    command_line_add(&line, "-o%s." LIBRARY_EXTENSION, job->module);
    command_line_add_words(&line, options);
    struct text imports = {0};
    program_list_imports(&imports);
    line.words.failed |= imports.failed;
    FOR_EACH_STRING (path, &imports)
        command_line_add(&line, "%s", path);
    text_free(&imports);
    return run(job, &line, LIBRARY_EXTENSION);
}

static anydsl_status_t run_clang(struct job *job, const char *clang)
{
    struct command_line line = {0};
    command_line_add(&line, "%s", clang);
    command_line_add_words(&line, "-xir -");
    command_line_add(&line, "-o%s.o", job->module);
    command_line_add(&line, "-O%u", job->request->opt);
    command_line_add_words(&line, object_options);
    if (*MACHINE_ENDING)
        command_line_add(&line, "--target=x86_64" TRIPLE_ENDING);
    line.input = (struct os_input){make_ir, job};
    anydsl_status_t status = run(job, &line, "o");
    if (job->artic_failure) {
        job->cannot_parse = false;
        return failure_raise(job->artic_failure);
    }
    TRY(status);

    if (LIBRARY_NAMES_ITS_IMPORTS)
        return run_linker(job, C_COMPILER, "-shared " LIBRARY_OPTIONS);
    // Starting clang again takes three times as long as linking. But only clang knows a linker
    // that has another name, or libraries in unusual places.
    status = run_linker(job, "ld", ld_options);
    return status == ANYDSL_NOT_FOUND || status == ANYDSL_COMPILE_FAILED
               ? run_linker(job, clang, clang_link_options)
               : status;
}

/// artic does not tell its version of LLVM, and a clang of another one gives up at once.
static anydsl_status_t run_clang_that_reads_it(struct job *job)
{
    struct failure *first = NULL;
    anydsl_status_t status = ANYDSL_OK;
    FOR_EACH_STRING (clang, &job->toolchain->clangs.words) {
        status = run_clang(job, clang);
        if (!job->cannot_parse)
            break;
        first = first ? first : failure_capture(status);
    }
    if (job->cannot_parse) {
        failure_raise(first);
        error_set("no clang reads artic's output: " CLANG_ADVICE ". %s", error_message());
    }
    failure_release(first);
    return status;
}

static anydsl_status_t compile_in_scratch(struct job *job, struct text *image)
{
    TRY(run_clang_that_reads_it(job));
    for (size_t i = 0; i < IMAGE_PARTS; i++) {
        struct text contents = {0};
        const anydsl_status_t status = find_output(job, image_extensions[i], &contents);
        image_append(image, &contents);
        text_free(&contents);
        if (status != ANYDSL_NOT_FOUND)
            TRY(status);
    }
    return text_status(image);
}

anydsl_status_t compile_program(const struct toolchain *toolchain, const struct request *request,
                                const char *module, const char *source_path, struct text *image)
{
    struct job job = {
        .toolchain = toolchain, .request = request, .module = module, .source_path = source_path};
    TRY(scratch_create(&job.scratch));
    anydsl_status_t status = compile_in_scratch(&job, image);
    failure_release(job.artic_failure);
    text_free(&job.ir);
    scratch_remove(job.scratch);
    return status;
}
