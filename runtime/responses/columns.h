// What each column of a response file is: a node's responses, the weight, or text to carry through.
#pragma once

#include "runtime/base/sheet.h"
#include "runtime/model.h"
#include "runtime/responses/options.h"

enum { MAX_CARRIED_COLUMNS = 10000, NO_COLUMN = -1 };

typedef struct {
  int column;
  const Node *node;
} NodeColumn;

typedef struct {
  NodeColumn *evidence; // in the order of the file
  int *carried;
  int n_evidence, n_carried;
  int weight;     // or NO_COLUMN
  bool *observed; // by node index: whether it has a column of evidence

  // The rest is private.
  const Model *model;
  const ResponseOptions *options;
  GHashTable *exact, *folded; // from a column's name to its node
  Arena arena;
} Columns;

void columns_init(Columns *columns, const Model *model, const ResponseOptions *options);
void columns_free(Columns *columns);

// A HeaderScore, whose context is the Columns.
int columns_score_header(const SheetRow *row, void *context);

// Sorts the sheet's columns. Returns false after errors.
bool columns_match(Columns *columns, const Sheet *sheet, Diagnostics *diagnostics);
