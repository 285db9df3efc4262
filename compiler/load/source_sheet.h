// A sheet that is one of a model's sources: held whole, with a place for every cell.
#pragma once

#include "base/number.h"
#include "base/sheet.h"
#include "grammar/syntax.h"

#include <stdatomic.h>

enum { HEADER_ROW = -1, NO_COLUMN = -1, SEVERAL_COLUMNS = -2 };

struct SourceSheet {
  Source *source;
  SheetStyle style;
  int n_columns, n_rows; // blank rows are left out
  const char **cells;    // row by row, the header first
  uint32_t *starts;      // the offset of each of those rows
  const char **folded;   // the header, without letter case
  atomic_bool *used;     // by column: whether a loop reads it
};

// `wanted` (of strings) names columns by which the header is known among the rows at the top.
// Returns NULL after an error.
SourceSheet *source_sheet_read(Source *source, const GPtrArray *wanted, Arena *arena,
                               Diagnostics *diagnostics);

static inline const char *source_sheet_cell(const SourceSheet *sheet, int row, int column) {
  return sheet->cells[(size_t)(row + 1) * (size_t)sheet->n_columns + (size_t)column];
}

static inline bool cell_is_empty(const char *cell) {
  return !*cell || strcmp(cell, "NA") == 0;
}

// With a point, and with a 0 after three decimals, which could be taken for thousands. So it is
// read the same whatever the sheet's other cells hold.
NumberText cell_number_text(double number, int digits);

// The column of that name, or failing that the one that differs only in letter case.
int source_sheet_column(const SourceSheet *sheet, const char *name);

// Where a cell stands, with its quotes but without the spaces around it. For one that a short row
// lacks, it is the empty span at the row's end, and `lacking` (which may be NULL) gets the number
// of separators that would lead to it.
Span source_sheet_span(const SourceSheet *sheet, int row, int column, int *lacking);
