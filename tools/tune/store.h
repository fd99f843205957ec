// The tuning cache: Kernel Tuner's JSON file, with one record on each line. Version 1 adds
// `anydsl_version` and `source_hash` to its header, and `invalidity` and `message` to failures.
// The header's `inputs` and a record's `origin_hash` may be absent, and then nothing is known of
// them. The leaders of the latest search have a `final_time` and `is_unbeaten`.
#pragma once

#include "os/file.h"
#include "tune/spec.h"

/// Starts zeroed, which is an empty store in memory.
struct store {
    json_t *root, *records;
    json_t *header; // As it is written.
    const char *path;
    bool is_open;   // Records are written.
    os_file_t file; // Locked.
    uint64_t end;   // Of the file's last record.
};

/// Reads a cache, or T4's or KTT's results, to replay. `fingerprint` may be NULL.
void store_read(struct store *store, const char *path, const struct spec *spec,
                json_t *fingerprint);

/// Starts a cache, or continues one that was made for the same problem and device. One without
/// a result is started anew. Other searches are refused it until `store_close`.
void store_open(struct store *store, const char *path, const struct spec *spec, json_t *fingerprint,
                const char *device_name);

/// The configuration's record, or NULL.
json_t *store_find(const struct store *store, const struct spec *spec,
                   configuration_t configuration);

/// Takes over the record. It is in the file when this returns.
void store_add(struct store *store, const struct spec *spec, configuration_t configuration,
               json_t *record);

/// Takes over an object with new records, or null for none, under their keys. Writes the whole
/// file.
void store_replace(struct store *store, json_t *changes);

/// Writes the whole file, after records were changed in place.
void store_save(struct store *store);

void store_close(struct store *store);
