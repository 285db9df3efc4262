// The page of report and assess.
#pragma once

#include "jobs/assess/results.h"
#include "jobs/job.h"
#include "runtime/plots/colour.h"

// `results` may be NULL. Returns NULL, or a note that says what the page lacks.
const char *job_write_page(Job *job, OutFile *file, const Compilation *compilation, Colour colour,
                           const Results *results);
