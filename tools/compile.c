#include "base/file.h"
#include "command_line.h"
#include "devices.h"
#include "files.h"
#include "os/library.h"
#include "subcommands.h"

#include <anydsl_jit.h>

static const char help[] =
    "Usage: anydsl compile FILE [OPTION...]\n"
    "Compiles a kernel file to an artifact, which a launch takes as its file.\n"
    "\n"
    "  -o, --output FILE   where to save it (default: FILE's name with .anydsl, in this folder)\n"
    "  -d, --device D      such as opencl:1 (default: the first that takes this kind of file)\n"
    "  --target T          such as sm_90 or gfx90a, which chooses the platform and needs no "
    "device\n"
    "  --format F          so, clbin, ptx, cubin or hsaco\n"
    "  --flags TEXT        for the compiler; quote a word that has spaces: \"-I'my headers'\"\n"
    "  --id TEXT           put before the artifact's errors\n"
    "  --json              print JSON\n"
    "\n"
    "An Artic program (.art or .impala) is saved for the JIT, with its kernels:\n"
    "\n"
    "  -o, --output PATH   a folder for anydsl_compile (default: anydsl-jit/), or a file for\n"
    "                      anydsl_jit_load\n"
    "  -O N                the level of optimization, 0 to 3 (default: 3)\n"
    "  --target LIST       such as x86-64-v3,sm_80,gfx90a (default: this machine's)\n";

/// The platform that a format or else a target belongs to, or -1.
static int32_t platform_named_by(const anydsl_compile_options_t *how)
{
    static const struct {
        const char *start;
        int32_t platform;
    } names[] = {{"clbin", ANYDSL_OPENCL}, {"ptx", ANYDSL_CUDA}, {"cubin", ANYDSL_CUDA},
                 {"hsaco", ANYDSL_HSA},    {"sm_", ANYDSL_CUDA}, {"compute_", ANYDSL_CUDA},
                 {"gfx", ANYDSL_HSA}};
    const char *name = how->format ? how->format : how->target;
    for (size_t i = 0; name && i < COUNT_OF(names); i++)
        if (text_starts_with(name, names[i].start))
            return names[i].platform;
    return -1;
}

/// -1 if it has none that works.
static int32_t first_device_of(int32_t platform)
{
    uint64_t memory = 0;
    for (int32_t index = 0; index < anydsl_device_count(platform); index++)
        if (anydsl_get_device_limit(ANYDSL_DEVICE(platform, index), ANYDSL_LIMIT_MEMORY_BYTES,
                                    &memory) == ANYDSL_OK)
            return ANYDSL_DEVICE(platform, index);
    return -1;
}

/// Without a device, gives a platform's id, for which the runtime says what is missing.
static int32_t choose_device(const char *file, const anydsl_compile_options_t *how)
{
    // OpenCL C belongs to OpenCL first.
    static const int32_t order[] = {ANYDSL_HOST, ANYDSL_OPENCL, ANYDSL_CUDA, ANYDSL_HSA};
    const int32_t named = platform_named_by(how);
    const bool is_settled = named >= 0 && platform_takes(named, file);
    int32_t first = -1;
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        if (is_settled ? order[i] != named : !platform_takes(order[i], file))
            continue;
        const int32_t device = how->target ? order[i] : first_device_of(order[i]);
        if (device >= 0)
            return device;
        first = first < 0 ? order[i] : first;
    }
    if (first < 0)
        die("no platform takes a file named like '%s'", file);
    return first;
}

static char *default_output(const char *file)
{
    const char *name = basename(file);
    const char *dot = strrchr(name, '.');
    return format_text("%.*s.anydsl", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
}

static int32_t note_phase(void *phases, const char *phase, uint64_t ns)
{
    return json_object_set_new(phases, phase, json_real((double)ns / NS_PER_MS));
}

static void report(const anydsl_artifact_t *artifact, const char *path, json_t *phases,
                   bool as_json)
{
    if (as_json) {
        json_t *kernels = json_array();
        for (uint32_t i = 0; i < artifact->num_kernels; i++)
            json_array_append_new(kernels, json_text(artifact->kernels[i]));
        print_json(json_pack("{s:o, s:s, s:o, s:I, s:o, s:O}", "output", json_text(path), "format",
                             artifact->format, "target", json_text(artifact->target), "bytes",
                             (json_int_t)artifact->size, "kernels", kernels, "phases_ms", phases));
        return;
    }
    printf("%s: %zu bytes of %s for %s\n  kernels ", path, artifact->size, artifact->format,
           artifact->target);
    for (uint32_t i = 0; i < artifact->num_kernels; i++)
        printf(" %s", artifact->kernels[i]);
    putchar('\n');
    for (void *at = json_object_iter(phases); at; at = json_object_iter_next(phases, at))
        printf("  %-8s %.3f ms\n", json_object_iter_key(at),
               json_real_value(json_object_iter_value(at)));
}

static bool is_artic(const char *file)
{
    const char *extension = path_extension(file);
    return strcasecmp(extension, "art") == 0 || strcasecmp(extension, "impala") == 0;
}

/// The command runs without the JIT's library, unless it compiles a program.
static void *find_in_jit(const char *name)
{
    const char *runtime = os_library_at(os_library_symbol(NULL, "anydsl_info"));
    char *path = path_beside(runtime ? runtime : "", LIBRARY_FILE("runtime_jit_artic"));
    void *library = os_library_open(path, 0);
    void *function = library ? os_library_symbol(library, name) : NULL;
    if (!function)
        die("cannot load the JIT: %s", os_library_error());
    free(path);
    return function;
}

static void save_program(const char *file, uint32_t opt, const char *targets, const char *path,
                         bool as_json)
{
    if (is_same_file(path, file))
        die("the output would replace the source '%s'", file);
    __typeof__(&anydsl_jit_save) save = find_in_jit("anydsl_jit_save");
    __typeof__(&anydsl_jit_last_error) last_error = find_in_jit("anydsl_jit_last_error");
    // Byte for byte, as the program that ships it will give it to `anydsl_compile`.
    struct text source = read_file(file, GIB);
    if (save(text_string(&source), (uint32_t)source.size, opt, targets, path) != ANYDSL_OK)
        die("%s: %s", file, last_error() + strcspn(last_error(), " ") + 1);
    text_free(&source);
    targets = targets ? targets : "native";
    if (as_json)
        print_json(
            json_pack("{s:o, s:o}", "output", json_text(path), "target", json_text(targets)));
    else
        printf("%s: saved %s for %s\n", path, file, targets);
}

int run_compile(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"device", required_argument, NULL, 'd'},
                                            {"target", required_argument, NULL, 't'},
                                            {"format", required_argument, NULL, 'f'},
                                            {"flags", required_argument, NULL, 'F'},
                                            {"id", required_argument, NULL, 'i'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    anydsl_compile_options_t how = {.observe = note_phase};
    const char *output = NULL;
    const char *device = NULL;
    const char *level = NULL;
    bool as_json = false;
    for (int option = 0; (option = next_option(argc, argv, ":ho:d:O:", options, help)) != -1;) {
        output = option == 'o' ? optarg : output;
        device = option == 'd' ? optarg : device;
        level = option == 'O' ? optarg : level;
        how.target = option == 't' ? optarg : how.target;
        how.format = option == 'f' ? optarg : how.format;
        how.flags = option == 'F' ? optarg : how.flags;
        how.diagnostic_id = option == 'i' ? optarg : how.diagnostic_id;
        as_json |= option == 'j';
    }
    if (optind + 1 != argc)
        die_of_usage("compile takes one kernel file");
    const char *file = argv[optind];
    if (is_artic(file)) {
        if (device || how.format || how.flags || how.diagnostic_id)
            die_of_usage("an Artic program takes only --output, -O, --target and --json");
        save_program(file, level ? (uint32_t)parse_count("-O", level, 0, 3) : 3, how.target,
                     output ? output : "anydsl-jit/", as_json);
        return EXIT_SUCCESS;
    }
    if (level)
        die_of_usage("-O is for Artic programs; a kernel's options go in --flags");
    const int32_t id = device ? parse_device(device) : choose_device(file, &how);
    char *path = output ? format_text("%s", output) : default_output(file);
    if (is_same_file(path, file))
        die("the output would replace the source '%s'", file);

    how.user = json_object();
    anydsl_artifact_t *artifact = NULL;
    must(anydsl_compile_fragment(id, file, &how, &artifact));
    must(anydsl_save_artifact(artifact, path));
    report(artifact, path, how.user, as_json);
    json_decref(how.user);
    free(artifact);
    free(path);
    return EXIT_SUCCESS;
}
