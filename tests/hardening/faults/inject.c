#include "hardening/faults/inject.h"

#include "base/hash.h"
#include "base/numbers.h"

#include <execinfo.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

atomic_long resources_held[RESOURCE_COUNT];

/// The parts of the product that are linked with the wrappers.
static struct image {
    const char *name, *path;
    uintptr_t start, end;
} images[] = {
    {.name = "libruntime_wrapped"}, {.name = "libjit_wrapped"}, {.name = "anydsl_wrapped"}};

static _Atomic(struct survey *) surveying;
static pthread_mutex_t survey_lock = PTHREAD_MUTEX_INITIALIZER;
static const char *call_log, *failure_log;

static const struct fault *latest;
static atomic_bool armed, paused, ever_struck;
static struct progress own_progress, *progress = &own_progress;

static int find_image(struct dl_phdr_info *object, size_t size, void *program)
{
    (void)size;
    const char *path = object->dlpi_name[0] ? object->dlpi_name : program;
    struct image *image = images;
    while (image < images + COUNT_OF(images) && !strstr(basename(path), image->name))
        image++;
    if (image == images + COUNT_OF(images))
        return 0;
    image->path = path;
    image->start = object->dlpi_addr;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        if (part->p_type == PT_LOAD)
            image->end = image->start + part->p_vaddr + part->p_memsz;
    }
    return 0;
}

void faults_prepare(void)
{
    static char program[PATH_MAX];
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        abort();
    dl_iterate_phdr(find_image, program);
    // The first backtrace loads the unwinder.
    void *frame = NULL;
    backtrace(&frame, 1);
}

static struct site locate(enum fault_kind kind, const char *function)
{
    struct site site = {.kind = kind};
    snprintf(site.function, sizeof site.function, "%s", function);
    void *frames[2 * MAX_FRAMES];
    const int count = backtrace(frames, 2 * MAX_FRAMES);
    for (int i = 0; i < count && site.frame_count < MAX_FRAMES; i++) {
        // A return address belongs to the line after the call.
        const uintptr_t call = (uintptr_t)frames[i] - 1;
        for (uint32_t j = 0; j < COUNT_OF(images); j++)
            if (call >= images[j].start && call < images[j].end)
                site.frames[site.frame_count++] =
                    (struct frame){j, (uint32_t)(call - images[j].start)};
    }
    site.hash = XXH3_64bits_withSeed(site.frames, site.frame_count * sizeof *site.frames,
                                     XXH3_64bits(function, strlen(function)));
    return site;
}

void site_print(const struct site *site)
{
    for (uint32_t i = 0; i < site->frame_count; i++) {
        const struct frame *frame = &site->frames[i];
        if (i == 0 || frame->image != frame[-1].image)
            printf("%saddr2line -fips -e %s", i > 0 ? "; " : "", images[frame->image].path);
        printf(" %#x", frame->offset);
    }
    printf("\n");
}

/// With one write, since processes share the file.
static void log_site(const char *path, const struct site *site)
{
    char line[MAX_NAME * (MAX_FRAMES + 2)];
    size_t size = (size_t)snprintf(line, sizeof line, "%" PRIx64 " %d %s", site->hash, site->kind,
                                   site->function);
    for (uint32_t i = 0; i < site->frame_count; i++)
        size += (size_t)snprintf(line + size, sizeof line - size, " %s+%x",
                                 images[site->frames[i].image].name, site->frames[i].offset);
    line[size++] = '\n';
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0 || write(file, line, size) != (ssize_t)size)
        abort();
    close(file);
}

void faults_log_calls(const char *path)
{
    call_log = path;
}

void faults_log_failures(const char *path)
{
    failure_log = path;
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

void faults_share(struct progress *shared)
{
    progress = shared;
}

void faults_arm(const struct fault *fault)
{
    latest = fault;
    own_progress.occurrences = 0;
    own_progress.struck = false;
    armed = true;
}

void faults_lift(void)
{
    surveying = NULL;
    armed = paused = false;
}

void faults_pause(bool is_paused)
{
    paused = is_paused;
}

bool fault_is_armed(void)
{
    return armed;
}

const struct fault *fault_that_struck(void)
{
    return ever_struck ? latest : NULL;
}

static bool strike(enum fault_kind kind, const char *function)
{
    if (failure_log) {
        const struct site site = locate(kind, function);
        log_site(failure_log, &site);
    }
    ever_struck = progress->struck = true;
    return true;
}

bool fault_strikes_alone(enum fault_kind kind, const char *function)
{
    struct survey *survey = surveying;
    const bool may_strike =
        armed && !progress->struck && strcmp(function, latest->site->function) == 0;
    if (paused || (!survey && !call_log && !may_strike))
        return false;
    const struct site site = locate(kind, function);
    if (survey)
        note(survey, &site);
    if (call_log)
        log_site(call_log, &site);
    return may_strike && site.hash == latest->site->hash &&
           progress->occurrences++ == latest->occurrence && strike(kind, function);
}

static bool lasts_for(enum fault_kind kind, const char *function)
{
    if (latest->fills_disk && strstr(function, "write"))
        return true;
    return latest->mode == FAULT_ONWARDS &&
           (kind != FAULT_DRIVER || latest->site->kind == FAULT_DRIVER);
}

bool fault_strikes(enum fault_kind kind, const char *function)
{
    if (armed && !paused && progress->struck && lasts_for(kind, function))
        return strike(kind, function);
    return fault_strikes_alone(kind, function);
}
