#include "command_line.h"
#include "devices.h"
#include "files.h"
#include "subcommands.h"

static const char help[] =
    "Usage: anydsl compile FILE [OPTION...]\n"
    "Compiles a kernel file to an artifact, which a launch takes as its file.\n"
    "\n"
    "  -o, --output FILE   where to save it (default: FILE's name with .anydsl, in this folder)\n"
    "  -d, --device D      such as opencl:1 (default: the first that takes this kind of file)\n"
    "  --target T          such as sm_90 or gfx90a, for which no device is needed\n"
    "  --format F          so, clbin, ptx, cubin or hsaco\n"
    "  --flags TEXT        for the compiler\n"
    "  --id TEXT           put before the artifact's errors\n"
    "  --json              print JSON\n";

static int32_t first_device_for(const char *file, bool needs_device)
{
    const int32_t platform = platform_for_file(file);
    uint64_t memory = 0;
    for (int32_t index = 0; needs_device && index < anydsl_device_count(platform); index++)
        if (anydsl_get_device_limit(ANYDSL_DEVICE(platform, index), ANYDSL_LIMIT_MEMORY_BYTES,
                                    &memory) == ANYDSL_OK)
            return ANYDSL_DEVICE(platform, index);
    return platform;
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
    bool as_json = false;
    for (int option = 0; (option = next_option(argc, argv, ":ho:d:", options, help)) != -1;) {
        output = option == 'o' ? optarg : output;
        device = option == 'd' ? optarg : device;
        how.target = option == 't' ? optarg : how.target;
        how.format = option == 'f' ? optarg : how.format;
        how.flags = option == 'F' ? optarg : how.flags;
        how.diagnostic_id = option == 'i' ? optarg : how.diagnostic_id;
        as_json |= option == 'j';
    }
    if (optind + 1 != argc)
        die_of_usage("compile takes one kernel file");
    const char *file = argv[optind];
    const int32_t id = device ? parse_device(device) : first_device_for(file, !how.target);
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
