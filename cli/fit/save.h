// Where the result of `pnet fit` goes.
#pragma once

#include "cli/cli.h"

// Whether an -o is to be a calibration sheet.
bool names_sheet(const char *output);

// Ends the program if --write would need the name of a file that is there. Best called before the
// fit, which would then be lost.
void check_fit_write(const Compilation *compilation);

// `fitted` is a copy of the compilation's model with other numbers, in its nodes and in its table
// of parameters. An `output` that ends in .csv gets a calibration sheet, and any other one plain
// source. Without one, the model's own files are changed.
Status save_fit(const Compilation *compilation, const Model *fitted, const char *output);
