// Other programs' files to .pnet source. docs/import.md says what each reader takes.
#pragma once

#include "base/run.h"
#include "runtime/model/model.h"

#include <math.h>

enum { MAX_IMPORT_BYTES = 1 << 30 }; // of one file

// Stands for no fixed threshold: parents are added until the matrix is fitted.
#define DEFAULT_CORRELATION_THRESHOLD NAN

typedef struct Sketch Sketch; // compiler/import/sketch.h

typedef struct {
  const char *name;
  bool one_file;
  void (*read)(Sketch *sketch);
} ImportKind;

typedef enum {
  IMPORT_DNE,
  IMPORT_SHEETS,
  IMPORT_FRAME,
  IMPORT_QMATRIX,
  IMPORT_CORRELATIONS,
  IMPORT_KIND_COUNT,
} ImportKindId;

extern const ImportKind import_kinds[IMPORT_KIND_COUNT];

// How the skills of a Q-matrix go together.
typedef enum {
  STRUCTURE_USUAL, // saturated where that is small, else higher-order
  STRUCTURE_SATURATED,
  STRUCTURE_HIGHER_ORDER,
  STRUCTURE_INDEPENDENT,
} Structure;

typedef struct {
  Source *const *files; // one or more
  int n_files;
  const ImportKind *kind; // or NULL: dne if a file looks like one, else sheets
  const char *encoding;   // a name that iconv knows, or NULL for UTF-8
  GIConv converter;       // from that, as converter_open gives it

  const char *output; // for qmatrix: the path that the model is named after, or NULL for the file's
  const Rule *rule;   // for qmatrix, or NULL for the default; not Inhibitor
  const Link *link;   // for qmatrix, or NULL; not directLink
  bool free_tables;   // for qmatrix: the items get `?` rows, and neither rule nor link
  Structure structure; // for qmatrix
  const char *root;    // for correlations, or NULL for the first skill
  double threshold;    // for correlations
} ImportRequest;

// Appends a formatted source with no warning but `uncalibrated`, and says in the run's diagnostics
// what was changed or left behind. After an error it returns false, and `out` is as it was. The
// run must have no errors yet.
bool import_model(Run *run, const ImportRequest *request, GString *out);
