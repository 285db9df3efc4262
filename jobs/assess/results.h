// What `assess` prints.
#pragma once

#include "base/outfile.h"
#include "compiler/compile.h"
#include "runtime/assessment/findings.h"

typedef struct {
  const Compilation *compilation;
  const Assessment *assessment;
  const GArray *findings; // of Finding
} Results;

// Where a finding's node gets its name, or its task does in a sheet; nowhere for a finding about
// the whole model.
Span finding_span(const Results *results, const Finding *finding);

void assessment_write_summary(OutFile *file, const Results *results);
void assessment_append_json(GString *out, const Results *results);
