#include "platforms/workspace.h"

#include "formats/c_include.h"

#include <stdio.h>

// A compiler looks beside the copy first, so "../" must not lead out of the scratch folder.
enum { COPY_DEPTH = 32 };

static bool may_include_from_parent(const char *source)
{
    struct c_include include;
    for (struct c_token token = c_include_start(source); c_include_next(&token, &include);)
        if (!include.name || memmem(include.name, (size_t)include.length, "..", 2))
            return true;
    return false;
}

static anydsl_status_t place_input(struct workspace *workspace, int depth, const char *stem,
                                   const char *extension)
{
    char folder[PATH_MAX];
    text_copy(folder, sizeof folder, workspace->folder);
    for (int i = 0; i < depth && path_format(workspace->input, "%s/in", folder); i++) {
        TRY(file_status(os_folder_create(workspace->input, FOLDER_PRIVATE), "create",
                        workspace->input));
        text_copy(folder, sizeof folder, workspace->input);
    }
    return path_format(workspace->input, "%s/%s.%s", folder, stem, extension)
               ? ANYDSL_OK
               : fail(ANYDSL_IO_ERROR, "the path of '%s' is too long", folder);
}

anydsl_status_t workspace_create(const char *source, const char *stem, const char *extension,
                                 struct workspace *workspace)
{
    TRY(scratch_create(&workspace->folder));
    const int depth = source && may_include_from_parent(source) ? COPY_DEPTH : 0;
    const anydsl_status_t status = place_input(workspace, depth, stem, extension);
    if (status != ANYDSL_OK)
        workspace_remove(workspace);
    return status;
}

void workspace_remove(struct workspace *workspace)
{
    // This takes no memory, unlike the removal of any tree.
    while (strlen(workspace->input) > strlen(workspace->folder)) {
        remove(workspace->input);
        *strrchr(workspace->input, '/') = '\0';
    }
    scratch_remove(workspace->folder);
}
