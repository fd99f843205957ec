#include "faults/inject.h"

#include "base/hash.h"

#include <anydsl_runtime.h>

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

atomic_long resources_held[RESOURCE_COUNT];

static uintptr_t library_start, library_end;
static const char *library_path;

static _Atomic(struct survey *) surveying;
static pthread_mutex_t survey_lock = PTHREAD_MUTEX_INITIALIZER;

static const struct fault *latest;
static atomic_bool armed, struck, ever_struck;
static atomic_uint occurrences;

static int find_library(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (!strstr(object->dlpi_name, "libruntime_wrapped"))
        return 0;
    library_path = object->dlpi_name;
    library_start = object->dlpi_addr;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++)
        if (part->p_type == PT_LOAD)
            library_end = library_start + part->p_vaddr + part->p_memsz;
    return 1;
}

void faults_prepare(void)
{
    if (!dl_iterate_phdr(find_library, NULL))
        abort();
    // The first backtrace loads the unwinder.
    void *frame = NULL;
    backtrace(&frame, 1);
}

static void locate(struct site *site)
{
    void *frames[2 * MAX_FRAMES];
    const int count = backtrace(frames, 2 * MAX_FRAMES);
    for (int i = 0; i < count && site->frame_count < MAX_FRAMES; i++)
        if ((uintptr_t)frames[i] >= library_start && (uintptr_t)frames[i] < library_end)
            site->frames[site->frame_count++] = frames[i];
    site->hash = XXH3_64bits_withSeed(site->frames, site->frame_count * sizeof(void *),
                                      XXH3_64bits(site->function, strlen(site->function)));
}

void site_print(const struct site *site)
{
    printf("addr2line -fips -e %s", library_path);
    // A return address belongs to the line after the call.
    for (uint32_t i = 0; i < site->frame_count; i++)
        printf(" %#zx", (size_t)((uintptr_t)site->frames[i] - library_start - 1));
    printf("\n");
}

static void note(struct survey *survey, const struct site *site)
{
    pthread_mutex_lock(&survey_lock);
    uint32_t index = 0;
    while (index < survey->count && survey->sites[index].hash != site->hash)
        index++;
    if (index == MAX_SITES)
        abort();
    if (index == survey->count) {
        survey->sites[index] = *site;
        survey->count++;
    }
    survey->sites[index].occurrences++;
    pthread_mutex_unlock(&survey_lock);
}

void faults_survey(struct survey *survey)
{
    surveying = survey;
}

void faults_arm(const struct fault *fault)
{
    latest = fault;
    occurrences = 0;
    struck = false;
    armed = true;
}

void faults_lift(void)
{
    surveying = NULL;
    armed = false;
}

const struct fault *fault_that_struck(void)
{
    return ever_struck ? latest : NULL;
}

bool fault_strikes_alone(enum fault_kind kind, const char *function)
{
    struct survey *survey = surveying;
    if (!survey && (!armed || struck || strcmp(function, latest->site->function) != 0))
        return false;
    struct site site = {.kind = kind};
    snprintf(site.function, sizeof site.function, "%s", function);
    locate(&site);
    if (survey)
        note(survey, &site);
    if (survey || site.hash != latest->site->hash || occurrences++ != latest->occurrence)
        return false;
    ever_struck = struck = true;
    return true;
}

bool fault_strikes(enum fault_kind kind, const char *function)
{
    return (armed && struck && latest->mode == FAULT_ONWARDS &&
            (kind != FAULT_DRIVER || latest->site->kind == FAULT_DRIVER)) ||
           fault_strikes_alone(kind, function);
}
