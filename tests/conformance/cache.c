// The kernel cache, as later processes find it.
#include "conformance/sources.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static int32_t device INHERITED;
static uint32_t expected INHERITED;

static void launch_traced(void)
{
    setenv("ANYDSL_TRACE", "trace.json", 1);
    ck_assert_uint_eq(stored_by(device, source_name(device, "k")), expected);
}

// Launches in a new process, and gives whether that compiled.
static bool compiles_for(uint32_t value)
{
    expected = value;
    struct outcome outcome;
    run_in_child(launch_traced, &outcome);
    assert_clean_exit(&outcome);
    char *trace = read_whole_file("trace.json", NULL);
    bool compiled = strstr(trace, "\"cat\":\"compile\"") != NULL;
    free(trace);
    return compiled;
}

static void start_cold(int32_t dev, const char *prefix, const char *value)
{
    device = dev;
    enter_scratch_folder();
    setenv("ANYDSL_CACHE_DIR", "cache", 1);
    char text[1024];
    snprintf(text, sizeof text, "%s%s", prefix, storing_kernel(dev, "store", value));
    write_text_file(source_name(dev, "k"), text);
}

static const char *only_entry(void)
{
    static char path[PATH_MAX];
    int count = 0;
    DIR *listing = opendir("cache");
    ck_assert_ptr_nonnull(listing);
    for (const struct dirent *item = NULL; (item = readdir(listing));) {
        const char *dot = strrchr(item->d_name, '.');
        if (dot && strcmp(dot, ".anydsl") == 0) {
            snprintf(path, sizeof path, "cache/%s", item->d_name);
            count++;
        }
    }
    closedir(listing);
    ck_assert_int_eq(count, 1);
    return path;
}

START_TEST(changed_source_or_nested_header_is_compiled_again)
{
    int32_t dev = device_at(_i);
    if (has_preprocessor(dev)) {
        start_cold(dev, "#include \"outer.h\"\n", "VALUE");
        write_text_file("outer.h", "#include \"inner.h\"\n");
        write_text_file("inner.h", "#define VALUE 1\n");
    } else {
        start_cold(dev, "", "1");
    }
    ck_assert(compiles_for(1));
    ck_assert(!compiles_for(1));
    if (has_preprocessor(dev))
        write_text_file("inner.h", "#define VALUE 2\n");
    else
        write_text_file(source_name(dev, "k"), storing_kernel(dev, "store", "2"));
    ck_assert(compiles_for(2));
}
END_TEST

static void seal(char *start, char *end)
{
    uint64_t checksum = XXH3_64bits(start, (size_t)(end - start) - sizeof checksum);
    memcpy(end - sizeof checksum, &checksum, sizeof checksum);
}

// Spoils the driver's part of an entry and keeps its checksums right, by the documented layout.
static void spoil_binary(char *entry, size_t size)
{
    enum {
        HEADER = 32,
        STRINGS_SIZE_AT = 16,
        CHECKSUM = 8,
        ELF_MACHINE_AT = 18,
        PE_HEADER_AT = 60
    };
    uint64_t strings_size = 0;
    memcpy(&strings_size, entry + STRINGS_SIZE_AT, sizeof strings_size);
    char *binary = entry + HEADER + strings_size;
    if (memcmp(binary, "clb1", 4) == 0) {
        memset(binary + 8 + sizeof "store" + 3 * sizeof(uint32_t), '?', 8);
        seal(binary, entry + size - CHECKSUM);
    } else if (memcmp(binary, "MZ", 2) == 0) {
        memset(binary + (unsigned char)binary[PE_HEADER_AT] + sizeof "PE\0", '?', 2);
    } else {
        memset(binary + ELF_MACHINE_AT, '?', 2);
    }
    seal(entry, entry + size);
}

START_TEST(bad_entry_is_rebuilt)
{
    start_cold(device_at(_i), "", "7");
    ck_assert(compiles_for(7));
    for (int damage = 0; damage < 3; damage++) {
        size_t size = 0;
        char *entry = read_whole_file(only_entry(), &size);
        if (damage == 0)
            size /= 2;
        else if (damage == 1)
            memset(entry, 0xFF, 32);
        else
            spoil_binary(entry, size);
        write_file(only_entry(), entry, size);
        free(entry);
        ck_assert_msg(compiles_for(7), "damage %d went unnoticed", damage);
    }
    ck_assert(!compiles_for(7));
}
END_TEST

void add_cache_tests(TCase *topic)
{
    add_platform_test(topic, changed_source_or_nested_header_is_compiled_again);
    add_platform_test(topic, bad_entry_is_rebuilt);
}
