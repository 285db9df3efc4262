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

// Its cells, with "" for none. None that is named below starts as a formula would. A zeroed one is
// ready, and one that is used again keeps what it knows of its node.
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
const char *calibration_key(Arena *arena, const CalibrationRow *row);

// Whether a row is that of a shared number.
bool calibration_is_shared(const CalibrationRow *row);

// Whether a cell of what a row was fitted under still says what the model has now.
bool calibration_agrees(const char *then, const char *now);

// A sheet, with the place of each of those columns in it: see source_sheet_column.
typedef struct {
  const SourceSheet *sheet;
  int columns[CALIBRATION_COLUMNS];
} CalibrationSheet;

CalibrationSheet calibration_sheet(const SourceSheet *sheet);
const char *calibration_cell(const CalibrationSheet *sheet, int row, CalibrationColumn column);
CalibrationRow calibration_read_row(const CalibrationSheet *sheet, int row);

// From each row's key, which is in the arena, to the number + 1 of the first that has it.
GHashTable *calibration_index(Arena *arena, const SourceSheet *sheet);

// Appends the sheet for what is calibrated in `model`, a copy of the compilation's with other
// numbers. Columns that were added to the old sheet, such as remarks, stay with their rows.
void calibration_append_sheet(GString *out, const Compilation *compilation, const Model *model,
                              int digits);
