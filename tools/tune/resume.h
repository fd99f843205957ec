// Checks that a cache's results still apply. Its header cannot tell that alone, since which files
// a variant reads shows only when it is built.
#pragma once

#include "tune/search.h"

/// Dies if the cache's results came from other files, another compiler or other right outputs.
/// Removes the failures that may now go otherwise.
void resume_check_cache(struct search *search);

/// Sets `best`. Unless in a replay, a winner from the cache is built and checked, and if it fails
/// the next best gets its turn.
void resume_check_winner(struct search *search);
