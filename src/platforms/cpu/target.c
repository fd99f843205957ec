#include "platforms/cpu/target.h"

#include "base/environment.h"
#include "os/processor.h"

void cpu_identify(uint32_t index, struct device_info *info)
{
    (void)index;
    processor_name(info->name, sizeof info->name);
    processor_target(info->target, sizeof info->target);
}

static bool is_baseline(const char *target)
{
    return !strchr(target, '-');
}

static void add_option(void *line, const void *option, size_t size)
{
    command_line_add(line, "%.*s", (int)size, (const char *)option);
}

void cpu_add_target_options(const char *target, struct command_line *line)
{
    if (is_baseline(target))
        return;
    // Valgrind poses as an older processor, and the compiler runs outside it.
    const char *preloaded = environment_string("LD_PRELOAD");
    if (preloaded && strstr(preloaded, "vgpreload_core"))
        processor_list_options(add_option, line);
    else
        command_line_add(line, "-march=native");
}

bool cpu_runs(const char *own, const struct format *format, const char *target)
{
    const size_t length = strcspn(own, "-");
    if (strcspn(target, "-") != length || strncmp(own, target, length) != 0)
        return false;
    if (!format)
        return is_baseline(target);
    char *has = (char *)own + length;
    char *needs = (char *)target + length;
    while (*has == '-' && *needs == '-') {
        unsigned long present = strtoul(has + 1, &has, 16);
        if (strtoul(needs + 1, &needs, 16) & ~present)
            return false;
    }
    return *needs == '\0';
}
