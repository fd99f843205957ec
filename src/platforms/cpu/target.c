#include "platforms/cpu/target.h"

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
    if (processor_is_emulated())
        processor_list_options(add_option, line);
    else
        command_line_add(line, "-march=native");
}

bool cpu_runs(const char *own, const struct format *format, const char *target)
{
    return processor_runs(own, target) && (format || is_baseline(target));
}
