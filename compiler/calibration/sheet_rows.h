// The rows of a calibration sheet: whose each is, and what it was fitted under.
#pragma once

#include "compiler/compile.h"
#include "runtime/model/parameters.h"

typedef enum {
  COLUMN_NODE,
  COLUMN_SHARED,
  COLUMN_PARAMETER,
  COLUMN_STEP,
  COLUMN_PARENT,
  COLUMN_GROUP,
  COLUMN_ROW, // these two for a cell of a written table
  COLUMN_STATE,
  COLUMN_WRITTEN,
  COLUMN_VALUE,
  COLUMN_SE,
  COLUMN_PARENTS,
  COLUMN_STATES,
  COLUMN_LINK,
  COLUMN_RULES,
  COLUMN_KEY,
  CALIBRATION_COLUMNS,
  KEY_COLUMNS = COLUMN_WRITTEN,
} CalibrationColumn;

extern const char *const calibration_columns[CALIBRATION_COLUMNS];

// Whether the column may be empty throughout, and so be missing.
bool calibration_may_lack(CalibrationColumn column);

// All cells but the three numbers, with "" for none. No cell starts as a formula would. A zeroed
// one is ready, and one that is used again keeps what it knows of its node.
typedef struct {
  const char *cells[CALIBRATION_COLUMNS];
  const Node *described;
} CalibrationRow;

void calibration_name_row(Arena *arena, CalibrationRow *row, const Compilation *compilation,
                          const Parameter *parameter);

// Turns the row of a written table into that of one cell.
void calibration_name_cell(Arena *arena, CalibrationRow *row, const Node *node, size_t table_row,
                           int state);

// Equal for two rows that are of one parameter.
const char *calibration_key(Arena *arena, const char *const cells[KEY_COLUMNS]);

// From each row's key, which is in the arena, to its number + 1.
GHashTable *calibration_index(Arena *arena, const SourceSheet *sheet);

// Appends the sheet for what is calibrated in `model`, a copy of the compilation's with other
// numbers. Columns that were added to the old sheet, such as remarks, stay with their rows.
void calibration_append_sheet(GString *out, const Compilation *compilation, const Model *model,
                              int digits);
