// Small kernel files for every platform, written by the tests that build them.
#pragma once

#include "conformance/conformance.h"
#include "support/scratch.h"

/// `stem` with the device's extension. Valid until the next call.
const char *source_name(int32_t dev, const char *stem);

/// Whether the device's source goes through a C preprocessor.
bool has_preprocessor(int32_t dev);

/// Launches a `storing_kernel`, and waits for what it stores.
anydsl_status_t try_stored(int32_t dev, const char *file, const char *name, uint32_t *value);

/// As `try_stored`, for a kernel "store" that has to work.
uint32_t stored_by(int32_t dev, const char *file);

void write_file(const char *path, const void *data, size_t size);

/// The entries of a folder, hidden ones too.
int count_files(const char *folder);
