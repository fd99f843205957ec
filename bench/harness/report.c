// Results as a table for the terminal, as Markdown and as JSON.
#include "harness/harness.h"

static const char *const verdicts[] = {
    [MET] = "met",         [MISSED] = "missed",     [REPORTED] = "reported",
    [CHECKED] = "checked", [LEFT_OUT] = "left out", [WRONG] = "FAILED",
};

struct cell {
    char text[48];
};

/// A result's figures as they appear in a table.
struct cells {
    struct cell ours, peer, ratio, limit;
    const char *peer_name;
};

static struct cell format_value(const struct row *row, double value)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    // From 999.5, three digits would round up to four.
    for (; !row->unit && value >= 999.5 && unit + 1 < sizeof units / sizeof *units; unit++)
        value /= 1000;
    struct cell cell;
    snprintf(cell.text, sizeof cell.text, value < 999.5 ? "%.3g %s" : "%.0f %s", value,
             row->unit ? row->unit : units[unit]);
    return cell;
}

static struct cells format_result(const struct result *result)
{
    const struct row *row = &result->row;
    struct cells cells = {.ours = format_value(row, result->series[0].median), .peer_name = ""};
    if (!result->best_peer) {
        if (row->limit > 0)
            cells.limit = format_value(row, row->limit);
        return cells;
    }
    cells.peer = format_value(row, result->series[result->best_peer].median);
    cells.peer_name = row->contenders[result->best_peer].name;
    snprintf(cells.ratio.text, sizeof cells.ratio.text, "%.3g", result->ratio);
    snprintf(cells.limit.text, sizeof cells.limit.text, "%g", row->limit);
    return cells;
}

void print_heading(void)
{
    printf("%-24s %11s %11s %8s %7s %7s  %-8s %s\n", "row", "ours", "peer", "ratio", "spread",
           "limit", "verdict", "best peer");
}

void print_result(const struct result *result, bool every_contender)
{
    const struct row *row = &result->row;
    if (has_figures(result) && result->verdict != CHECKED) {
        struct cells cells = format_result(result);
        printf("%-24s %11s %11s %8s %6.0f%% %7s  %-8s %s\n", row->name, cells.ours.text,
               cells.peer.text, cells.ratio.text, 100 * result->spread, cells.limit.text,
               verdicts[result->verdict], cells.peer_name);
    } else {
        printf("%-74s %s\n", row->name, verdicts[result->verdict]);
    }
    for (int i = 0; i < result->contender_count; i++) {
        const struct series *series = &result->series[i];
        if (series->outcome != MEASURED)
            printf("    %s %s: %s\n", row->contenders[i].name,
                   series->outcome == SKIPPED ? "is left out" : "failed", series->reason);
        else if (every_contender && has_figures(result))
            printf("    %-20s %11s\n", row->contenders[i].name,
                   format_value(row, series->median).text);
    }
    fflush(stdout);
}

void write_markdown(FILE *file, const struct result *results, size_t count)
{
    fputs("| Work | Ours | Best peer | Its cost | Ratio | Spread | Limit | Verdict |\n"
          "|---|--:|---|--:|--:|--:|--:|---|\n",
          file);
    for (const struct result *result = results; result < results + count; result++) {
        if (!has_figures(result))
            continue;
        struct cells cells = format_result(result);
        fprintf(file, "| %s | %s | %s | %s | %s | %.0f%% | %s | %s |\n", result->row.title,
                cells.ours.text, cells.peer_name, cells.peer.text, cells.ratio.text,
                100 * result->spread, cells.limit.text, verdicts[result->verdict]);
    }
}

/// Writes `"key": "value"`. A reason may be cut inside a character, so only ASCII is kept.
static void write_field(FILE *file, const char *key, const char *value)
{
    fprintf(file, "\"%s\": \"", key);
    for (const unsigned char *letter = (const unsigned char *)value; *letter; letter++) {
        if (*letter == '"' || *letter == '\\')
            fputc('\\', file);
        fputc(*letter >= ' ' && *letter <= '~' ? *letter : '?', file);
    }
    fputc('"', file);
}

static void write_series(FILE *file, const char *name, const struct series *series)
{
    fputs("\n    {", file);
    write_field(file, "name", name);
    fputs(", ", file);
    if (series->outcome != MEASURED) {
        write_field(file, series->outcome == SKIPPED ? "left_out" : "failed", series->reason);
    } else {
        if (series->count > 0)
            fprintf(file, "\"median\": %g, ", series->median);
        fputs("\"values\": [", file);
        for (int i = 0; i < series->count; i++)
            fprintf(file, "%s%g", i ? ", " : "", series->values[i]);
        fputc(']', file);
    }
    fputc('}', file);
}

void write_json(FILE *file, const struct result *results, size_t count)
{
    fprintf(file, "{\"cpus\": %d, \"rows\": [", bench_cpu_count());
    for (const struct result *result = results; result < results + count; result++) {
        const struct row *row = &result->row;
        const char *const fields[][2] = {
            {"name", row->name},
            {"title", row->title},
            {"unit", row->unit ? row->unit : "ns"},
            {"verdict", verdicts[result->verdict]},
        };
        fputs(result == results ? "\n  {" : ",\n  {", file);
        for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
            write_field(file, fields[i][0], fields[i][1]);
            fputs(", ", file);
        }
        if (has_figures(result) && result->best_peer) {
            write_field(file, "best_peer", row->contenders[result->best_peer].name);
            fprintf(file, ", \"ratio\": %g, ", result->ratio);
        }
        if (has_figures(result))
            fprintf(file, "\"spread\": %g, ", result->spread);
        fprintf(file, "\"limit\": %g, \"contenders\": [", row->limit);
        for (int i = 0; i < result->contender_count; i++) {
            fputs(i ? "," : "", file);
            write_series(file, row->contenders[i].name, &result->series[i]);
        }
        fputs("]}", file);
    }
    fputs("\n]}\n", file);
}
