// What `pnet fit` prints on standard output.
#pragma once

#include "cli/cli.h"
#include "runtime/estimation/fit.h"

enum { FIT_DIGITS = 6 };

Status print_fit_summary(const Fit *fit, const FitOptions *options);

// `warnings` are those of the model and the responses.
Status print_fit_json(const Fit *fit, const Diagnostics *warnings);
