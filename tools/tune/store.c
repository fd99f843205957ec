#include "tune/store.h"

#include "files.h"
#include "os/path.h"
#include "output.h"
#include "tune/foreign.h"
#include "tune/space.h"

#include <ctype.h>

#define MAX_CACHE_BYTES (2048 * MIB)
enum { VERSION = 1 };

// Kernel Tuner continues a file by dropping these three bytes.
static const char trailer[] = "}\n}";

static json_t *parse_unclosed(const char *text, size_t size)
{
    while (size > 0 && (isspace((unsigned char)text[size - 1]) || text[size - 1] == ','))
        size--;
    char *closed = allocate(size + sizeof trailer, 1);
    memcpy(mempcpy(closed, text, size), trailer, sizeof trailer);
    // It may lack only the last brace.
    json_error_t end;
    json_t *root = json_loads(closed, JSON_DISABLE_EOF_CHECK, &end);
    free(closed);
    if (!root || (size_t)end.position > size)
        return root;
    json_decref(root);
    return NULL;
}

/// Python writes NaN and the infinities as words that JSON lacks. They become null.
static void replace_python_words(struct text *text)
{
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    if (!strstr(text->data, words[0]) && !strstr(text->data, words[1]))
        return;
    struct text plain = {0};
    bool in_string = false;
    for (const char *at = text->data; *at;) {
        size_t length = 0;
        for (size_t i = 0; i < COUNT_OF(words) && !in_string; i++)
            length = text_starts_with(at, words[i]) ? strlen(words[i]) : length;
        if (length > 0) {
            text_append_string(&plain, "null");
        } else {
            in_string ^= *at == '"';
            length = at[0] == '\\' && at[1] ? 2 : 1;
            text_append(&plain, at, length);
        }
        at += length;
    }
    finish_text(&plain);
    free(text->data);
    *text = plain;
}

/// A writer that was stopped leaves the file unclosed, and may leave its last line unfinished.
static json_t *parse(const char *path)
{
    struct text text = read_text_file(path, MAX_CACHE_BYTES);
    replace_python_words(&text);
    json_error_t error = {0};
    const bool is_blank = !text.data[strspn(text.data, " \t\r\n")];
    json_t *root = is_blank ? json_object() : json_loadb(text.data, text.size, 0, &error);
    if (!root)
        root = parse_unclosed(text.data, text.size);
    const char *last_line = strrchr(text.data, '\n');
    if (!root && last_line)
        root = parse_unclosed(text.data, (size_t)(last_line - text.data));
    if (!root)
        die("%s:%d: %s", path, error.line, error.text);
    free(text.data);
    return root;
}

/// What is NULL is left out.
static json_t *create_header(const struct spec *spec, json_t *fingerprint, const char *device_name)
{
    json_t *sizes = spec->axes[0].problem.expression ? json_array() : NULL;
    for (int i = 0; i < AXES && spec->axes[i].problem.expression; i++)
        json_array_append(sizes, spec->axes[i].problem.field.json);
    json_t *names = json_array();
    json_t *lists = json_object();
    for (int i = 0; i < spec->parameter_count; i++) {
        json_t *values = json_array();
        for (uint32_t j = 0; j < spec->parameters[i].count; j++)
            json_array_append_new(values, value_to_json(spec->parameters[i].values[j]));
        json_array_append_new(names, json_string(spec->names[i]));
        json_object_set_new(lists, spec->names[i], values);
    }
    return json_pack("{s:i, s:O*, s:O*, s:o*, s:s, s:o*, s:o, s:o, s:s}", "anydsl_version", VERSION,
                     "source_hash", json_object_get(fingerprint, "source_hash"), "inputs",
                     json_object_get(fingerprint, "inputs"), "device_name",
                     device_name ? json_text(device_name) : NULL, "kernel_name", spec->kernel_name,
                     "problem_size", sizes, "tune_params_keys", names, "tune_params", lists,
                     "objective", "time");
}

/// As in Python, 1000.0 is 1000. So is a spec's expression "1000".
static bool is_same(const json_t *a, const json_t *b)
{
    if (json_is_number(a) && json_is_string(b)) {
        char *end = NULL;
        return strtod(json_string_value(b), &end) == json_number_value(a) && !*end;
    }
    if (json_is_real(a) != json_is_real(b) && json_is_number(a) && json_is_number(b))
        return json_number_value(a) == json_number_value(b);
    if (!json_is_array(a) || !json_is_array(b))
        return json_equal(a, b);
    bool same = json_array_size(a) == json_array_size(b);
    for (size_t i = 0; same && i < json_array_size(a); i++)
        same = is_same(json_array_get(a, i), json_array_get(b, i));
    return same;
}

/// Axes of size 1 may be left out, and one axis needs no brackets.
static bool is_same_size(const json_t *has, const json_t *needs)
{
    json_t *one = json_integer(1);
    bool same = json_array_size(has) <= AXES;
    for (size_t i = 0; i < AXES; i++) {
        const json_t *a = i == 0 && !json_is_array(has) ? has : json_array_get(has, i);
        const json_t *b = json_array_get(needs, i);
        same &= is_same(a ? a : one, b ? b : one);
    }
    json_decref(one);
    return same;
}

/// Says what the cache is for if not for this search, or gives NULL. The caller frees it.
static char *compare_header(const struct store *store, const json_t *wanted)
{
    static const struct {
        const char *key, *what;
        bool is_optional;
    } checks[] = {
        {"anydsl_version", "another version of the format", true},
        {"device_name", "another device", false},
        {"kernel_name", "another kernel", false},
        {"problem_size", "another problem size", true},
        {"tune_params_keys", "other parameters, or another order of them", false},
        {"source_hash", "another source, or other options, arguments or hooks", true},
    };
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        const json_t *has = json_object_get(store->root, checks[i].key);
        const json_t *needs = json_object_get(wanted, checks[i].key);
        // Kernel Tuner writes "callable" for a size that a function gives.
        const bool is_size = strcmp(checks[i].key, "problem_size") == 0;
        if (!needs || (!has && checks[i].is_optional) || is_same(has, needs) ||
            (is_size && (is_same_size(has, needs) ||
                         strcmp(json_text_at(store->root, checks[i].key), "callable") == 0)))
            continue;
        char *texts[] = {json_dumps(has, JSON_ENCODE_ANY), json_dumps(needs, JSON_ENCODE_ANY)};
        char *cause = format_text("for %s (%s is %s, not %s)", checks[i].what, checks[i].key,
                                  texts[0] ? texts[0] : "missing", texts[1] ? texts[1] : "");
        free(texts[0]);
        free(texts[1]);
        return cause;
    }
    const json_t *inputs = json_object_get(store->root, "inputs");
    json_t *needed = json_object_get(wanted, "inputs");
    for (void *at = json_object_iter(needed); at; at = json_object_iter_next(needed, at)) {
        const json_t *has = json_object_get(inputs, json_object_iter_key(at));
        if (has && !json_equal(has, json_object_iter_value(at)))
            return format_text("from before a change in %s", json_object_iter_key(at));
    }
    return NULL;
}

/// A failure has the name of its kind for a time.
static bool has_results(json_t *records)
{
    for (void *at = json_object_iter(records); at; at = json_object_iter_next(records, at))
        if (!json_is_string(json_object_get(json_object_iter_value(at), "time")))
            return true;
    return false;
}

/// Takes the records from the file's `root`. A cache of another search without a result is dropped.
static void take_records(struct store *store, const json_t *header)
{
    json_t *records = json_object_get(store->root, "cache");
    if (!json_is_object(records) &&
        (!json_is_object(store->root) || json_object_size(store->root) > 0))
        die("'%s' is not a tuning cache: it has no \"cache\" object", store->path);
    char *cause = compare_header(store, header);
    if (cause && has_results(records))
        die("the cache '%s' is %s; remove it or name another", store->path, cause);
    store->records = cause ? json_object() : json_incref(records);
    if (cause)
        json_object_clear(store->root);
    free(cause);
}

void store_read(struct store *store, const char *path, const struct spec *spec, json_t *fingerprint)
{
    store->path = path;
    store->root = foreign_to_cache(parse(path), path, spec);
    json_t *header = create_header(spec, fingerprint, NULL);
    take_records(store, header);
    json_decref(header);
}

static void add_member(struct text *text, const char *key, const json_t *value)
{
    json_t *name = json_string(key);
    char *left = json_dumps(name, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    char *right = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    if (!left || !right)
        die("cannot write the cache's entry '%s'", key);
    text_printf(text, "\n%s: %s", left, right);
    free(right);
    free(left);
    json_decref(name);
}

/// The file is whole JSON at all times. Only one without records stays open, as Kernel Tuner needs.
static const char *ending_after(size_t records)
{
    return records > 0 ? trailer : "";
}

static os_file_t open_locked(const struct store *store, const char *path)
{
    os_file_t file;
    const int error = os_file_open_locked(path, &file);
    if (error == EBUSY)
        die("another search is using the cache '%s'", store->path);
    if (error != 0)
        die("cannot write '%s': %s", path, strerror(error));
    return file;
}

/// A lock on the cache itself lapses whenever that is replaced, so a file beside it has one too.
static struct {
    char *path; // NULL unless it is held.
    os_file_t file;
} claim;

static void drop_claim(void)
{
    if (!claim.path)
        return;
    remove(claim.path); // While it is locked, or it might be the next search's.
    os_file_close(claim.file);
    free(claim.path);
    claim.path = NULL;
}

/// All links to a cache lead to one claim, once the cache exists.
static void take_claim(const struct store *store)
{
    static bool clears_up;
    if (!clears_up)
        at_death(drop_claim);
    clears_up = true;
    char real[PATH_MAX];
    const int error = os_path_real(store->path, real);
    if (error != 0 && error != ENOENT)
        die("cannot write '%s': %s", store->path, strerror(error));
    char *path = format_text("%s.anydsl-lock", error == 0 ? real : store->path);
    if (claim.path && is_same_file(claim.path, path)) {
        free(path);
        return;
    }
    const os_file_t file = open_locked(store, path);
    drop_claim();
    claim.path = path;
    claim.file = file;
}

/// Replaces the file in one step, and opens the new one.
static void rewrite(struct store *store)
{
    json_t *header = store->header;
    struct text text = {0};
    text_append_string(&text, "{");
    for (void *at = json_object_iter(header); at; at = json_object_iter_next(header, at)) {
        add_member(&text, json_object_iter_key(at), json_object_iter_value(at));
        text_append_string(&text, ",");
    }
    text_append_string(&text, "\n\"cache\": {");
    for (void *at = json_object_iter(store->records); at;) {
        add_member(&text, json_object_iter_key(at), json_object_iter_value(at));
        at = json_object_iter_next(store->records, at);
        text_append_string(&text, at ? "," : "");
    }
    store->end = text.size;
    text_append_string(&text, ending_after(json_object_size(store->records)));
    replace_file(store->path, finish_text(&text), text.size);
    free(text.data);
    const os_file_t old = store->file;
    store->file = open_locked(store, store->path);
    os_file_close(old);
}

/// Adds the latest record in one write, which a kill does not divide.
static void append(struct store *store, const char *key, const json_t *record)
{
    const size_t earlier = json_object_size(store->records) - 1;
    struct text text = {0};
    text_append_string(&text, earlier > 0 ? "," : "");
    add_member(&text, key, record);
    text_append_string(&text, trailer);
    const int error = os_file_write_at(store->file, store->end, finish_text(&text), text.size);
    if (error != 0) {
        const char *ending = ending_after(earlier);
        if (os_file_truncate(store->file, store->end + strlen(ending)) != 0 ||
            os_file_write_at(store->file, store->end, ending, strlen(ending)) != 0)
            note("the end of '%s' is torn, until the next search mends it", store->path);
        die("cannot write '%s': %s", store->path, strerror(error));
    }
    store->end += text.size - strlen(trailer);
    free(text.data);
}

void store_open(struct store *store, const char *path, const struct spec *spec, json_t *fingerprint,
                const char *device_name)
{
    store->path = path;
    struct file_info info;
    if (look_at(path, &info) && info.kind != FILE_REGULAR)
        die("the cache '%s' is not a plain file", path);
    take_claim(store);
    store->file = open_locked(store, path);
    store->is_open = true;
    take_claim(store); // It may have been a link to no file.
    json_t *header = store->header = create_header(spec, fingerprint, device_name);
    store->root = parse(path);
    take_records(store, header);
    json_object_update_missing(header, store->root);
    json_object_del(header, "cache");
    rewrite(store);
}

json_t *store_find(const struct store *store, const struct spec *spec,
                   configuration_t configuration)
{
    char *key = configuration_text(spec, configuration, false);
    json_t *record = json_object_get(store->records, key);
    free(key);
    return record;
}

void store_add(struct store *store, const struct spec *spec, configuration_t configuration,
               json_t *record)
{
    char *key = configuration_text(spec, configuration, false);
    if (!store->records)
        store->records = json_object();
    // Strings with commas in them can give two configurations one key.
    if (json_object_get(store->records, key))
        die("two configurations have the key '%s': take the commas out of the values", key);
    json_object_set_new(store->records, key, record);
    if (store->is_open)
        append(store, key, record);
    free(key);
}

void store_replace(struct store *store, json_t *changes)
{
    for (void *at = json_object_iter(changes); at; at = json_object_iter_next(changes, at)) {
        if (json_is_null(json_object_iter_value(at)))
            json_object_del(store->records, json_object_iter_key(at));
        else
            json_object_set(store->records, json_object_iter_key(at), json_object_iter_value(at));
    }
    if (json_object_size(changes) > 0)
        store_save(store);
    json_decref(changes);
}

void store_save(struct store *store)
{
    if (store->is_open)
        rewrite(store);
}

void store_close(struct store *store)
{
    if (store->is_open)
        os_file_close(store->file);
    drop_claim();
    json_decref(store->records);
    json_decref(store->header);
    json_decref(store->root);
}
