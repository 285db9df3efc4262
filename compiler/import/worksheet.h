// A whole sheet in memory, for the readers of CSV.
#pragma once

#include "base/sheet.h"
#include "compiler/import/sketch.h"

typedef struct {
  const char **cells;
  Where where;
  bool *used; // by column, where they have not been arranged
} WorksheetRow;

typedef struct {
  Sketch *sketch;
  Sheet *sheet;
  Arena *arena; // holds the cells
  WorksheetRow header;
  int n_columns;
  GArray *rows; // of WorksheetRow, without the blank ones

  // The rest is private.
  GHashTable *columns;  // empty until one is looked for
  Diagnostics messages; // the sheet's
} Worksheet;

// Returns NULL after an error. `score` picks the header, and may be NULL. It lives in `arena`, and
// its cells are in NFC.
Worksheet *worksheet_read(Sketch *sketch, const Source *source, HeaderScore score, Arena *arena);

static inline const WorksheetRow *worksheet_row(const Worksheet *ws, guint index) {
  return &g_array_index(ws->rows, WorksheetRow, index);
}

// A key under which headers are equal that differ in letter case, spaces, `_`, `.` and `-`.
const char *header_key(Arena *arena, const char *header);

// Whether two cells are equal, letter case aside.
bool cells_match(const char *a, const char *b);

// The column with that header, letter case aside; else the one whose header_key it is; or -1.
int worksheet_column(const Worksheet *ws, const char *name);

// Whether a column has text and no numbers, as names or remarks do. Ticks such as x do not count.
bool worksheet_holds_words(const Worksheet *ws, int column);

// Whether a column has a number for each row, and none twice.
bool worksheet_numbers_rows(const Worksheet *ws, int column);

// The column's distinct cells that are not empty, in order.
GPtrArray *worksheet_distinct(const Worksheet *ws, int column);

// Names the column in the import's note of what is left behind, unless it is R's row numbers.
void worksheet_drop_column(const Worksheet *ws, int column);

typedef enum { COLUMN_FIRST, COLUMN_STAYS, COLUMN_DROPPED } ColumnPlace;

// Moves each column to its place. Those that are dropped are named in the import's note.
void worksheet_arrange(Worksheet *ws, const ColumnPlace *places);

void worksheet_rename(Worksheet *ws, int column, const char *header);

// Reports two columns with one header, and returns whether there are none.
bool worksheet_check_headers(const Worksheet *ws);

// False for the column -1, an empty cell, or NA.
bool worksheet_is_filled(const WorksheetRow *row, int column);

// NULL unless the cell is filled. This and the functions that read numbers and flags use the cell.
const char *worksheet_text(const WorksheetRow *row, int column);

// NAN for what worksheet_text takes as missing; also, after an error, for a cell that is no number.
double worksheet_number(const Worksheet *ws, const WorksheetRow *row, int column);

// 1 for a cell that is 1 or TRUE, 0 for 0 or FALSE, else -1. Spreadsheets translate the words.
int worksheet_truth(const Worksheet *ws, const char *cell);

// The same, where a missing cell is false and anything else is an error.
bool worksheet_flag(const Worksheet *ws, const WorksheetRow *row, int column);

// Names the column if it has a filled cell that was not used, but for zeros.
void worksheet_report_unused(const Worksheet *ws, int column);

// Reports "column 'HEADER' holds 'CELL', but " and the rest.
Diagnostic *worksheet_error(const Worksheet *ws, const WorksheetRow *row, int column,
                            const char *format, ...) G_GNUC_PRINTF(4, 5);
