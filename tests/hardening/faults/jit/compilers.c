// Stands for artic, clang and ld, in much less time. A source is one word: "broken" does not
// compile, "fpga" has kernels for one, and only the second clang that tries reads "newer".
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char contents[1 << 20];

static size_t load(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        abort();
    const size_t size = fread(contents, 1, sizeof contents - 1, file);
    fclose(file);
    return size;
}

static void save(const char *stem, const char *extension, size_t size)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", stem, extension);
    FILE *file = fopen(path, "w");
    if (!file || fwrite(contents, 1, size, file) != size || fclose(file) != 0)
        abort();
}

static int refuse(const char *message)
{
    fprintf(stderr, "%s\n", message);
    return EXIT_FAILURE;
}

static int be_artic(const char *first_file, const char *module)
{
    const size_t size = load("program.art");
    if (!strstr(first_file, "library.impala"))
        return refuse("program.art(1, 1): unknown identifier");
    if (strcmp(contents, "broken") == 0)
        return refuse("program.art(1, 1): it is broken");
    save(module, ".ll", size);
    save(module, strcmp(contents, "fpga") == 0 ? ".hls" : ".cl", size);
    return EXIT_SUCCESS;
}

static int be_clang(const char *input, const char *output)
{
    if (strcmp(input, "-") == 0) {
        const bool is_too_new = fgets(contents, sizeof contents, stdin) &&
                                strcmp(contents, "newer\n") == 0 && access("tried", F_OK) != 0;
        while (getchar() != EOF)
            continue;
        save(is_too_new ? "tried" : output, "", 0);
        return is_too_new ? refuse("<stdin>:1: expected a type") : EXIT_SUCCESS;
    }
    const size_t size = load(PROGRAM);
    char *name = memmem(contents, size, "jit_0000", strlen("jit_0000"));
    if (!name)
        abort();
    memcpy(name, input, strcspn(input, "."));
    save(output, "", size);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    if (strcmp(argv[argc - 2], "-o") == 0)
        return be_artic(argv[1], argv[argc - 1]);
    argv += strcmp(argv[1], "-xir") == 0;
    return be_clang(argv[1], argv[2] + strlen("-o"));
}
