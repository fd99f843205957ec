#include "ir.h"

#include "base/numbers.h"

// Numbers for new metadata, far above artic's own.
enum { FIRST_NEW_NODE = 2000000000 };

/// A line, or what is left of it, with its line feed.
struct line {
    const char *at, *end;
};

struct editor {
    struct text *edited;
    const char *source_path;
    const char *unit;      // The number of the compile unit, or NULL if there are no source lines.
    struct text new_nodes; // They follow all else.
    unsigned last_node;
    unsigned location; // The new one for all of this function, or 0.
};

static const char *find(struct line line, const char *words)
{
    return memmem(line.at, (size_t)(line.end - line.at), words, strlen(words));
}

static void copy_up_to(struct editor *editor, struct line *line, const char *place)
{
    text_append(editor->edited, line->at, (size_t)(place - line->at));
    line->at = place;
}

static void insert(struct editor *editor, struct line *line, const char *place, const char *words)
{
    copy_up_to(editor, line, place);
    text_append_string(editor->edited, words);
}

static void edit_instruction(struct editor *editor, struct line *line)
{
    static const char *const operations[] = {" = fmul ", " = fadd ", " = fsub "};
    const char *after_name = line->at + 2 + strcspn(line->at + 2, " \n");
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (text_starts_with(after_name, operations[i]))
            insert(editor, line, after_name + strlen(operations[i]), "contract ");

    const char *location = editor->location ? find(*line, "!dbg !") : NULL;
    if (location) {
        copy_up_to(editor, line, location + strlen("!dbg !"));
        text_printf(editor->edited, "%u", editor->location);
        line->at += strspn(line->at, "0123456789");
    }
}

/// Thorin gives the function around a parallel loop's body no description, and all that is inlined
/// there would lose its lines.
static void edit_definition(struct editor *editor, struct line *line)
{
    const char *body = find(*line, " {\n");
    editor->location = 0;
    if (!editor->unit || !body || find(*line, "!dbg !"))
        return;
    const char *name = find(*line, "@");
    name = name ? name + 1 + (name[1] == '"') : "";
    const unsigned function = ++editor->last_node;
    editor->location = ++editor->last_node;
    copy_up_to(editor, line, body);
    text_printf(editor->edited, " !dbg !%u", function);
    text_printf(
        &editor->new_nodes,
        "!%u = distinct !DISubprogram(name: \"%.*s\", type: !DISubroutineType(types: !{}), "
        "spFlags: DISPFlagDefinition, unit: !%lu)\n!%u = !DILocation(line: 0, scope: !%u)\n",
        function, (int)strcspn(name, "(\"\n"), name, strtoul(editor->unit, NULL, 10),
        editor->location, function);
}

static void edit_metadata(struct editor *editor, struct line *line)
{
    static const char unknown_line[] = "(line: 4294967295,";
    const char *place = find(*line, unknown_line);
    if (place) {
        insert(editor, line, place, "(line: 0,");
        line->at += strlen(unknown_line);
    } else if ((place = find(*line, "!DIFile(filename: \"program.art\""))) {
        copy_up_to(editor, line, strchr(place, '"') + 1);
        for (const char *at = editor->source_path; *at; at++)
            text_printf(editor->edited, "\\%02X", (unsigned char)*at);
        line->at += strlen("program.art");
    }
}

void ir_edit(const char *ir, const char *source_path, struct text *edited)
{
    static const char units[] = "\n!llvm.dbg.cu = !{!";
    const char *unit = strstr(ir, units);
    struct editor editor = {.edited = edited,
                            .source_path = source_path,
                            .unit = unit ? unit + strlen(units) : NULL,
                            .last_node = FIRST_NEW_NODE};
    for (struct line line = {ir, ir}; *line.at; copy_up_to(&editor, &line, line.end)) {
        line.end = line.at + strcspn(line.at, "\n");
        line.end += *line.end == '\n';
        if (text_starts_with(line.at, "  "))
            edit_instruction(&editor, &line);
        else if (text_starts_with(line.at, "define "))
            edit_definition(&editor, &line);
        else if (text_starts_with(line.at, "!"))
            edit_metadata(&editor, &line);
        else if (text_starts_with(line.at, "attributes #") && find(line, "{ "))
            insert(&editor, &line, find(line, "{ ") + strlen("{ "), "nonlazybind uwtable ");
    }
    // This is for the calls that LLVM adds itself, such as those of sinf and memcpy.
    text_printf(edited,
                "\n!llvm.module.flags = !{!%d}\n!%d = !{i32 7, !\"RtLibUseGOT\", i32 1}\n%s",
                FIRST_NEW_NODE, FIRST_NEW_NODE, text_string(&editor.new_nodes));
    edited->failed |= editor.new_nodes.failed;
    text_free(&editor.new_nodes);
}
