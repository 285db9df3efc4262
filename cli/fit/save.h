// Where the result of `pnet fit` goes.
#pragma once

#include "cli/cli.h"

// `fitted` is a copy of the compilation's model with other numbers, in its nodes and in its table
// of parameters. Without an `output`, the model's own files are changed.
Status save_fit(const Compilation *compilation, const Model *fitted, const char *output);
