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

// Where a finding's node is declared; nowhere for a finding about the whole model.
static inline Span finding_span(const Results *results, const Finding *finding) {
  if (!finding->node)
    return (Span){0};
  const Stmt *declaration = results->compilation->origins[finding->node->index].declaration;
  return declaration->name->span;
}

void assessment_write_summary(OutFile *file, const Results *results);
void assessment_append_json(GString *out, const Results *results);
