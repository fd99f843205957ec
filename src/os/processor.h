// What kind of processor this is.
#pragma once

#include "os/machine.h"

/// The model's name, or "CPU".
void processor_name(char *buffer, size_t capacity);

/// The machine's name followed by words of instruction-set features in hexadecimal, as in
/// "x86_64-32d83203-f02b0128". Saved artifacts contain it.
void processor_target(char *buffer, size_t capacity);

/// Whether a processor whose target is `own` has all that `target` asks for.
bool processor_runs(const char *own, const char *target);

/// Lists compiler options for the features that this process sees.
void processor_list_options(os_sink *sink, void *context);

/// Repeats 8 bytes of `pattern`, where an instruction does that as fast as `memset`. Gives how many
/// bytes it has filled.
size_t processor_fill_words(void *to, size_t size, const void *pattern);
