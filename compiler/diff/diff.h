// What differs between the meanings of two models. Each difference is told once, where it was made:
// in a node, a rubric, a template, a sheet's row and so on, with the nodes that it reaches.
#pragma once

#include "compiler/compile.h"

typedef enum { OLD, NEW, SIDES } Side;

typedef enum {
  DATUM_NONE,
  DATUM_NUMBER,
  DATUM_TEXT,
  DATUM_NAME,
  DATUM_NUMBERS,
  DATUM_NAMES
} DatumKind;

// A field's value. A name, unlike a text, is shown without quotes.
typedef struct {
  DatumKind kind;
  int count;
  union {
    double number;
    const char *text;
    const double *numbers;
    const char *const *names;
  };
} Datum;

typedef struct Difference {
  const char *field;
  const char *step;   // NULL for the whole node, and for all its steps alike
  const char *parent; // or NULL
  Datum values[SIDES];

  // Each is NULL where it does not apply.
  const char *name;  // of a column, a placeholder or a shared number
  const char *node;  // in a template, loop or calibration: the one that has the field
  const char *group; // the states of the groups that pick the value
  struct Difference *next;
} Difference;

// The probability of one node that has moved the most.
typedef struct {
  const Node *nodes[SIDES];
  double size; // 0 if none has moved, or if the tables have no row in common
  size_t rows[SIDES];
  const char *state;
  double probabilities[SIDES];
} Move;

typedef enum { FINDING_CHANGED, FINDING_ADDED, FINDING_REMOVED } FindingKind;

// One thing that was changed.
typedef struct {
  FindingKind kind;
  const char *what; // a keyword, or "loop", "row", "shared" or "calibration"
  const char *name;
  Span row; // in a sheet: the one that was changed, or that declares what was added or removed
  Difference *differences, *last;
  GPtrArray *moves; // of Move, for the nodes that it reaches, largest first
  double largest;   // the first one's size, or 0

  // A node that a template adds to several tasks, or removes from them, has a finding for each.
  const char *template; // or NULL
} Finding;

// The Findings: largest move first, then by name; none if the models mean the same.
// Neither compilation may have errors, and both must outlive the result. Each needs its origins,
// and its table of parameters too if either has a calibration.
GPtrArray *diff_models(Arena *arena, Run *run, const Compilation *old, const Compilation *now);

// Of the nodes that one finding reaches, the text shows the first few unless `all`; and it only
// names repeats.
void diff_render(const GPtrArray *findings, bool all, bool colour, GString *out);

// Counts of the findings by what they are, and the few largest moves unless `all`.
void diff_render_summary(const GPtrArray *findings, bool all, GString *out);
void diff_render_json(const GPtrArray *findings, GString *out);
