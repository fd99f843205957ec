// What a compiler's command depends on, apart from its source.
#pragma once

#include "base/inputs.h"
#include "base/process.h"

/// Appends the variables from which C compilers and linkers take options.
void command_identify_environment(struct text *identity);

/// Adds the programs and files that the words and their response files name. Unless the first word
/// is GCC or clang itself, also adds what that says it would run. `line` lacks only the source and
/// the output. Call it before the command runs. Takes NULL for `inputs`.
void command_add_inputs(struct inputs *inputs, const struct command_line *line);

/// Adds the program or file that one word names.
void command_add_input(struct inputs *inputs, const char *word);
