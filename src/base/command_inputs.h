// What a compiler's command depends on, as far as its words and the environment show.
#pragma once

#include "base/inputs.h"
#include "base/process.h"

/// Appends the variables from which C compilers, linkers and their wrappers take options.
void command_identify_environment(struct text *identity);

/// Adds the programs and files that the words name, and those that their response files, scripts
/// and those variables name in turn. Call it before the command runs. Takes NULL for `inputs`.
void command_add_inputs(struct inputs *inputs, const struct command_line *line);

/// The same for one word.
void command_add_input(struct inputs *inputs, const char *word);
