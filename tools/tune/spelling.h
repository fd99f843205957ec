// Finding what a misspelt word was meant to be.
#pragma once

#include "tune/document.h"

/// How many letters must be added, dropped, changed or swapped. Letter case is free.
size_t spelling_distance(const char *word, const char *right);

/// Whether `word` is `right`, or a slip of the pen away from it.
bool spelling_is_near(const char *word, const char *right);

/// Dies of a key in the spec that is near one which its object lacks. Of any other unknown key, it
/// says that it is ignored.
void spelling_check_keys(struct field root);
