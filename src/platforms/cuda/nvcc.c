#include "platforms/cuda/nvcc.h"

#include "base/command_inputs.h"
#include "base/environment.h"
#include "base/inputs.h"
#include "base/numbers.h"
#include "platforms/cuda/names.h"
#include "platforms/cuda/toolkit.h"
#include "platforms/workspace.h"

#include <stdio.h>

#define STEM "anydsl_source" // Of the files in the scratch folder, where `#include` looks first.
#define FOLDER_VARIABLE "ANYDSL_SOURCE_FOLDER"
#define OUTPUT_LIMIT GIB

bool nvcc_find(char path[PATH_MAX])
{
    const char *chosen = environment_string("ANYDSL_NVCC");
    if (chosen)
        return program_find(chosen, path);
    return cuda_find_file("bin", "nvcc" PROGRAM_ENDING, path) || program_find("nvcc", path);
}

/// nvcc cannot be asked for a symbol, but its PTX shows what a variable points to.
static anydsl_status_t write_source(const struct cuda_job *job, const char *path)
{
    struct text text = {0};
    text_printf(&text, "%s\n\n#line 1 \"kernel names\"\n", job->source->data);
    size_t count = 0;
    FOR_EACH_STRING (kernel, job->kernels)
        text_printf(&text, "__device__ void *" NAMING_VARIABLE "%zu = (void *)%s;\n", count++,
                    kernel);
    const anydsl_status_t status =
        text.failed ? fail_memory() : file_write(path, text.data, text.size);
    text_free(&text);
    return status;
}

static anydsl_status_t read_symbols(struct cuda_job *job, const char *ptx)
{
    size_t count = 0;
    FOR_EACH_STRING (kernel, job->kernels) {
        char start[sizeof NAMING_VARIABLE + sizeof "18446744073709551615 = "];
        snprintf(start, sizeof start, NAMING_VARIABLE "%zu = ", count++);
        const char *symbol = strstr(ptx, start);
        if (!symbol)
            return fail(ANYDSL_COMPILE_FAILED, "'%s' is not a kernel", kernel);
        symbol += strlen(start);
        text_printf(&job->symbols, "%.*s%c", (int)strcspn(symbol, ";\n"), symbol, '\0');
    }
    return text_status(&job->symbols);
}

/// The preprocessor enters a header that is not the system's with the line: # 1 "PATH" 1
static void record_headers(struct inputs *inputs, char *preprocessed)
{
    static const char start[] = "\n# 1 \"";
    for (char *at = preprocessed; (at = strstr(at, start));) {
        char *path = at += strlen(start);
        char *end = path;
        for (; *at && *at != '"'; at++) {
            at += at[0] == '\\' && at[1];
            *end++ = *at;
        }
        if (text_starts_with(at, "\" 1\n")) {
            *end = '\0';
            inputs_add(inputs, INPUT_FILE, path);
            at++;
        }
    }
}

/// nvcc hands its flags to a shell, in double quotes, and splits them at commas.
static anydsl_status_t add_flags(const struct cuda_job *job, struct command_line *line)
{
    bool is_macro = false;
    FOR_EACH_STRING (word, &job->flags->for_nvcc.words) {
        if (strpbrk(word, "$`"))
            return fail(ANYDSL_COMPILE_FAILED, "its shell would expand the flag '%s'", word);
        is_macro |= text_starts_with(word, "-D");
        struct text escaped = {0};
        for (const char *at = word; *at; at++)
            text_printf(&escaped, "%s%c", is_macro && *at == ',' ? "\\" : "", *at);
        command_line_add(line, "%s", text_string(&escaped));
        const anydsl_status_t status = text_status(&escaped);
        text_free(&escaped);
        TRY(status);
        is_macro = strcmp(word, "-D") == 0;
    }
    return ANYDSL_OK;
}

static anydsl_status_t run(struct cuda_job *job, const char *scratch, const char *input)
{
    char nvcc[PATH_MAX];
    if (!nvcc_find(nvcc))
        return fail(ANYDSL_NOT_FOUND, "nvcc is not installed");
    command_add_input(job->source->inputs, nvcc);
    struct text setting = {0};
    text_printf(&setting, FOLDER_VARIABLE "=%s", job->source->directory);
    struct command_line line = {.setting = setting.data};
    command_line_add(&line, "%s", nvcc);
    // Line information leaves the code as it is, and lets profilers show the PTX.
    command_line_add_words(&line,
                           job->cubin && !job->only_names ? "-cubin -Xptxas -lineinfo" : "-ptx");
    command_line_add(&line, "-arch=%s_%d%s", job->cubin ? "sm" : "compute", job->architecture,
                     job->suffix);
    // Through a variable, the folder's name may hold any character.
    command_line_add(&line, "-Xcompiler");
    command_line_add(&line, "-iquote \"$" FOLDER_VARIABLE "\" -idirafter \"$" FOLDER_VARIABLE "\"");
    anydsl_status_t status = setting.failed ? fail_memory() : add_flags(job, &line);
    command_line_add(&line, "--keep");
    command_line_add(&line, "--keep-dir=%s", scratch);
    command_line_add(&line, "--output-directory=%s", scratch);
    command_line_add(&line, "%s", input);
    if (status == ANYDSL_OK)
        status = process_run(&line, &job->log);
    command_line_free(&line);
    text_free(&setting);
    return status;
}

static anydsl_status_t read_output(const struct cuda_job *job, const char *scratch,
                                   const char *extension, struct text *output)
{
    char path[PATH_MAX];
    const anydsl_status_t status = path_format(path, "%s/" STEM ".%s", scratch, extension)
                                       ? file_read(path, OUTPUT_LIMIT, output)
                                       : ANYDSL_NOT_FOUND;
    if (status == ANYDSL_NOT_FOUND)
        return fail(ANYDSL_COMPILE_FAILED, "it made no code with the flags '%s'\n%s",
                    job->source->flags, text_string(&job->log));
    return status;
}

static anydsl_status_t compile_in(struct cuda_job *job, const char *scratch, const char *input,
                                  struct text *file)
{
    TRY(write_source(job, input));
    TRY(run(job, scratch, input));
    TRY(read_output(job, scratch, "ptx", file));
    TRY(read_symbols(job, text_string(file)));
    if (job->only_names)
        return ANYDSL_OK;
    text_free(file);
    TRY(read_output(job, scratch, "cpp1.ii", file));
    if (file->data)
        record_headers(job->source->inputs, file->data);
    return read_output(job, scratch, job->cubin ? "cubin" : "ptx", &job->code);
}

anydsl_status_t nvcc_compile(struct cuda_job *job)
{
    struct workspace workspace;
    TRY(workspace_create(job->source->data, STEM, "cu", &workspace));
    struct text file = {0};
    const anydsl_status_t status = compile_in(job, workspace.folder, workspace.input, &file);
    job->not_understood = status == ANYDSL_COMPILE_FAILED;
    text_free(&file);
    workspace_remove(&workspace);
    return status;
}
