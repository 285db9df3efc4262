// One HTML page on a whole model, for a reviewer who has never seen its source.
#pragma once

#include "base/outfile.h"
#include "base/run.h"
#include "runtime/assessment/findings.h"
#include "runtime/plots/colour.h"

typedef struct {
  const char *name, *title, *description; // the last two may be NULL
  const char *const *placeholders;        // NULL if it takes any parents
  int n_placeholders;
  GPtrArray *users; // of Node

  // The user whose levels are shown. Without users, a node that has only the rubric's states and
  // their descriptions. NULL if the rubric has no states.
  const Node *sample;
  bool as_written; // false if even the sample overrides some of the levels
} ReportRubric;

typedef struct {
  const Assessment *assessment;
  const GArray *list;        // of Finding
  const char *const *places; // for each, where its node is declared, or NULL
} ReportFindings;

typedef struct {
  const Model *model;
  Colour colour;
  const char *network;      // from network_append, or NULL
  const char *network_lack; // why it is NULL
  const GPtrArray *rubrics; // of ReportRubric

  const Diagnostics *warnings;
  const Node *const *warned; // for each warning, the node that it is about, or NULL

  const ReportFindings *findings; // or NULL
} Report;

void report_write(Run *run, const Report *report, OutFile *file);

// The style that the report and the editor share: colours, tables and messages.
extern const char page_style[];
