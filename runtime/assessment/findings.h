// What an assessment's numbers call for, in plain words.
#pragma once

#include "runtime/assessment/assessment.h"

typedef struct {
  const char *kind;           // a word for scripts
  const Node *node;           // that it is about; NULL for the whole model
  const char *message, *hint; // sentences
  double severity;
} Finding;

// Of Finding, the worst first. The texts last as long as the assessment.
GArray *findings_new(Assessment *assessment);

// Who and what was assessed, as a sentence.
char *assessment_describe(const Assessment *assessment);

// What to say where there is no finding.
const char *findings_none(const Assessment *assessment);

// The skill about which an item tells most; -1 without skills.
int best_informed_skill(const Assessment *assessment, const ItemFit *item);
