// What becomes of a fit.
#pragma once

#include "compiler/compile.h"
#include "jobs/job.h"

// Whether an output is to be a calibration sheet.
bool names_sheet(const char *output);

// Fails if saving in the model's own files would need the name of a file that is there. Best called
// before the fit, which would then be lost.
bool job_check_fit_write(Job *job, const Compilation *compilation);

// `fitted` is a copy of the compilation's model with other numbers, in its nodes and in its table
// of parameters. An `output` that ends in .csv gets a calibration sheet, and any other one plain
// source. Without one, the model's own files are changed, and `notes` gets a text for each thing
// that the user should know of that.
bool job_save_fit(Job *job, const Compilation *compilation, const Model *fitted, const char *output,
                  GPtrArray *notes);

// The text that it would save in an `output`.
bool job_append_fit(Job *job, const Compilation *compilation, const Model *fitted, bool as_sheet,
                    GString *text);

// The fitted model in full precision, with a calibration sheet that is in memory only; or NULL.
Compilation *job_compile_fit(Job *job, const Compilation *compilation, const Model *fitted);
