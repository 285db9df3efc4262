// Each person's posteriors, as CSV.
#pragma once

#include "base/outfile.h"
#include "runtime/responses/score_rows.h"

// See scores_make.
bool scores_write(const Scoring *scoring, Responses *responses, OutFile *file,
                  Diagnostics *unscored);
