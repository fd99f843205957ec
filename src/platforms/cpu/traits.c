#include "platforms/cpu/traits.h"

#include "base/numbers.h"
#include "formats/elf_state.h"
#include "os/cpus.h"
#include "os/thread.h"

struct traits traits_read(const struct shared_library *library, const char *data, size_t size)
{
    static const char *const printing[] = {
        "printf",          "vprintf", "wprintf", "__printf_chk", "__vprintf_chk", "puts",
        "putchar",         "stdout",  "stderr",  "_ZSt4cout",    "_ZSt4clog",     "_ZSt5wcout",
        "_ZNSt3__14coutE", NULL};
    static const char *const forking[] = {"GOMP_parallel", "__kmpc_", NULL};
    static const char *const streams[] = {"_ZSt4cout", "_ZSt4clog"};
    const struct elf_image image = elf_open(data, size);
    struct traits traits = {.guard = (cxx_guard *)shared_library_find(library, CXX_GUARD),
                            .is_plain = *shared_library_state(library) == '\0',
                            .prints = elf_imports(&image, printing),
                            .is_bound = os_cpu_look_past_openmp()};
    traits.binds_threads = traits.is_bound && elf_imports(&image, forking);
    for (size_t i = 0; traits.prints && i < COUNT_OF(streams); i++) {
        if (elf_imports(&image, (const char *const[]){streams[i], NULL})) {
            traits.flush_stream = shared_library_import(library, "_ZNSo5flushEv");
            traits.streams[i] =
                traits.flush_stream ? shared_library_import(library, streams[i]) : NULL;
        }
    }
    return traits;
}

void traits_unbind_thread(void)
{
    if (!thread_is_main())
        os_cpu_widen_affinity();
}

size_t traits_begin_launch(const struct traits *traits)
{
    static _Thread_local bool is_unbound;
    if (traits && traits->is_bound && !is_unbound) {
        traits_unbind_thread();
        is_unbound = true;
    }
    return traits && traits->is_plain ? 0 : os_output_pending();
}

void traits_end_launch(const struct traits *traits, size_t pending_before)
{
    if (traits && traits->prints) {
        for (size_t i = 0; i < COUNT_OF(traits->streams); i++)
            if (traits->streams[i])
                traits->flush_stream(traits->streams[i]);
        fflush(stdout);
        fflush(stderr);
    } else if (!(traits && traits->is_plain) && os_output_pending() != pending_before) {
        fflush(stdout); // A library that it needs may have printed.
    }
}
