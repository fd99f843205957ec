// A library names its neighbours through $ORIGIN, which in a copy would mean the copy's folder. So
// the copy gets those strings anew, with the real folder in them, in a segment at its end.
#include "formats/elf_origin.h"

#include "os/memory.h"

struct layout {
    elf_segment dynamic;
    uint64_t end; // Of the loaded addresses.
    size_t spare; // The index of a note, which loading does not need, or 0.
    uint64_t strings_address, strings_offset;
};

static bool read_entry(const struct elf_image *image, const elf_segment *dynamic, size_t index,
                       elf_dynamic *entry)
{
    if (index >= dynamic->p_filesz / sizeof *entry)
        return false;
    memcpy(entry, image->data + dynamic->p_offset + index * sizeof *entry, sizeof *entry);
    return entry->d_tag != DT_NULL;
}

static struct layout read_layout(const struct elf_image *image)
{
    struct layout layout = {.strings_offset = image->size};
    for (size_t i = 0; i < image->header.e_phnum; i++) {
        const elf_segment segment = elf_segment_at(image, i);
        if (segment.p_type == PT_DYNAMIC)
            layout.dynamic = segment;
        else if (segment.p_type == PT_NOTE)
            layout.spare = i;
    }
    elf_dynamic entry;
    for (size_t i = 0; read_entry(image, &layout.dynamic, i, &entry); i++)
        if (entry.d_tag == DT_STRTAB)
            layout.strings_address = entry.d_val;
    for (size_t i = 0; i < image->header.e_phnum; i++) {
        const elf_segment segment = elf_segment_at(image, i);
        if (segment.p_type != PT_LOAD)
            continue;
        layout.end = max_u64(layout.end, segment.p_vaddr + segment.p_memsz);
        if (layout.strings_address - segment.p_vaddr < segment.p_filesz)
            layout.strings_offset = segment.p_offset + (layout.strings_address - segment.p_vaddr);
    }
    return layout;
}

/// The entry's string if that names libraries or their folders, or NULL.
static const char *path_of(const struct elf_image *image, const struct layout *layout,
                           const elf_dynamic *entry)
{
    if ((entry->d_tag != DT_NEEDED && entry->d_tag != DT_RPATH && entry->d_tag != DT_RUNPATH) ||
        !elf_fits(layout->strings_offset, entry->d_val, image->size))
        return NULL;
    return image->data + layout->strings_offset + entry->d_val;
}

static void append_expanded(struct text *strings, const char *path, const char *file)
{
    while (*path) {
        const char *variable = path[0] == '$' && path[1] == '{' ? "${ORIGIN}" : "$ORIGIN";
        if (file && text_starts_with(path, variable)) {
            text_append(strings, file, max_u64((size_t)(strrchr(file, '/') - file), 1));
            path += strlen(variable);
        } else {
            text_append(strings, path++, 1);
        }
    }
    text_append(strings, "", 1);
}

/// Loaded segments must be in order, so the new one comes last, and the note gives up its place.
static void add_segment(const struct elf_image *image, size_t spare, const elf_segment *segment,
                        char *copy)
{
    char *place = copy + image->header.e_phoff + spare * sizeof *segment;
    const size_t later = (image->header.e_phnum - spare - 1) * sizeof *segment;
    memmove(place, place + sizeof *segment, later);
    memcpy(place + later, segment, sizeof *segment);
}

bool elf_copy_library(const struct elf_image *image, const char *file, struct text *copy)
{
    const struct layout layout = read_layout(image);
    const uint64_t page = os_page_bytes();
    elf_segment added = {.p_type = PT_LOAD,
                         .p_flags = PF_R,
                         .p_offset = align_up(image->size, page),
                         .p_vaddr = align_up(layout.end, page),
                         .p_align = page};
    text_append(copy, image->data, image->size);
    elf_dynamic entry;
    for (size_t i = 0; !copy->failed && read_entry(image, &layout.dynamic, i, &entry); i++) {
        const char *path = path_of(image, &layout, &entry);
        if (!path || !(strstr(path, "$ORIGIN") || strstr(path, "${ORIGIN}")))
            continue;
        // A search path has no way to quote these.
        if (!file || layout.spare == 0 || strpbrk(file, ":$"))
            return false;
        while (copy->size < added.p_offset && !copy->failed)
            text_append(copy, "", 1);
        entry.d_val = added.p_vaddr + (copy->size - added.p_offset) - layout.strings_address;
        memcpy(copy->data + layout.dynamic.p_offset + i * sizeof entry, &entry, sizeof entry);
        append_expanded(copy, path, file);
    }
    if (!copy->failed && copy->size > image->size) {
        added.p_filesz = added.p_memsz = copy->size - added.p_offset;
        add_segment(image, layout.spare, &added, copy->data);
    }
    return true;
}

bool elf_list_needed(const struct elf_image *image, const char *file, struct text *names)
{
    const struct layout layout = read_layout(image);
    bool has_folders = false;
    elf_dynamic entry;
    for (size_t i = 0; read_entry(image, &layout.dynamic, i, &entry); i++) {
        const char *path = path_of(image, &layout, &entry);
        if (path && entry.d_tag == DT_NEEDED)
            append_expanded(names, path, file);
        has_folders |= path && entry.d_tag != DT_NEEDED;
    }
    return has_folders;
}
