// For rows that start other programs, which must use the same build as this process.
#pragma once

/// The file of the libruntime.so that is loaded: ours, or the one named by --against.
const char *library_path(void);

/// The anydsl command of the same build. Leaves the contender out if there is none.
const char *command_path(void);
