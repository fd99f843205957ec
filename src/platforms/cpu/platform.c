#include "platforms/cpu/compile.h"
#include "platforms/cpu/cpu.h"
#include "platforms/cpu/module.h"
#include "platforms/cpu/stages.h"
#include "platforms/cpu/target.h"

const struct platform cpu_platform = {
    .formats = cpu_formats,
    .records_headers = true,
    .foreign_pointers = true,
    .uses_host_memory = true,
    .is_synchronous = true,
    .is_driverless = true,
    .probe = cpu_probe,
    .describe = cpu_describe,
    .open = cpu_open,
    .alloc = cpu_alloc,
    .free = cpu_free,
    .compile = cpu_compile,
    .identify_compiler = cpu_identify_compiler,
    .list_kernels = cpu_list_kernels,
    .load = cpu_load,
    .has_variables = cpu_has_variables,
    .lookup = cpu_lookup,
    .launch = cpu_launch_stages,
    .identify = cpu_identify,
    .runs = cpu_runs,
};
