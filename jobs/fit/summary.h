// What `pnet fit` prints.
#pragma once

#include "base/outfile.h"
#include "runtime/estimation/fit.h"

enum { FIT_DIGITS = 6 };

void fit_write_summary(OutFile *file, const Fit *fit, const FitOptions *options);

// Adds to `kept`, without their places, the warnings and notes that a fit's JSON lists. That `?`
// rows are not learnt yet is no news to one who fits them.
void fit_keep_warnings(Diagnostics *kept, const Diagnostics *from);

// `warnings` are those of the model and the responses.
void fit_append_json(GString *out, const Fit *fit, const Diagnostics *warnings);
