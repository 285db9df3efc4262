// Private to the CSV reader. Its stages: bytes are cut into rows (sheet_input.c), a row is split
// into cells (sheet_cells.c), the first rows show the layout (sheet_layout.c), and sheet.c fits
// each row to that layout. A table in memory needs none of that (sheet_table.c).
#pragma once

#include "base/sheet.h"

// Those that are tried, in the order that settles a tie: a comma is the likeliest to be just text.
#define SHEET_SEPARATORS "\t;,|"

typedef enum {
  DAMAGE_NONE,
  DAMAGE_ENCODING,
  DAMAGE_OPEN_QUOTE,
  DAMAGE_STRAY_QUOTE,
  DAMAGE_LONG_ROW,
  DAMAGE_WIDE_ROW,
  DAMAGE_EXTRA_CELL,
  DAMAGE_CUT_OFF,
  DAMAGE_SHORT_ROW,
  DAMAGE_TABLE_ENCODING,
} DamageKind;

typedef struct {
  DamageKind kind;
  size_t line;
  int cell;         // from 1, for DAMAGE_EXTRA_CELL
  const char *text; // that cell's
} Damage;

// A row's place in a text, without its line end.
typedef struct {
  uint32_t start, length;
  uint32_t quotes, lines;
  size_t line;
  DamageKind damage; // a damaged row is the last
  bool unended;      // the file ends without a line end
} RawRow;

typedef struct {
  int fd; // or -1, to read `bytes`
  const char *bytes;
  size_t size, consumed; // `size` is 0 for a pipe
  GIConv converter;      // or NULL
  GString *undecoded;
  GString *text; // UTF-8, unless damaged; what is not yet used begins at `start`
  size_t start, line;
  int patience; // the milliseconds that a read waits for all that it wants; 0 for ever
  bool ended, paused;
  int cause; // the errno of a failed read
} SheetInput;

// Reads the first bytes, and drops a byte-order mark. The arena owns the texts.
void input_begin(SheetInput *input, Arena *arena);

// Lists the next rows, at most `max_rows` and no more once `max_bytes` are passed, and returns the
// row after them, of which only `start` and `line` are set. Places count from input_text. Nothing
// is used up until input_skip_to.
RawRow input_cut(SheetInput *input, GArray *rows, size_t max_rows, size_t max_bytes, bool netica);

// After a pause nothing more is read until this has waited for it.
void input_resume(SheetInput *input);
void input_skip_to(SheetInput *input, RawRow row);

static inline const char *input_text(const SheetInput *input) {
  return input->text->str + input->start;
}

// The cells of one row. Zeroed, it is ready for use.
typedef struct {
  const char **cells;
  uint32_t *lengths;
  int count;
  int first, end; // the cells that are not empty lie between these; both 0 if there are none

  // The rest is private.
  char *text;
  uint32_t *ends;
  size_t text_room, cell_room;
} Cells;

// Finds bytes that are not UTF-8 text, and what input_cut found.
Damage row_damage(const char *text, const RawRow *row);

DamageKind cells_split(Cells *cells, const char *text, const RawRow *row, char separator);

// A row with a stray quote is cut at every separator: it may be a title, or else be refused later.
void cells_split_loosely(Cells *cells, const char *text, const RawRow *row, char separator);

// For a row of a .cas file whose header has `names` names.
DamageKind cells_split_case(Cells *cells, const char *text, const RawRow *row, char separator,
                            int names);

// Whether an empty cell comes before a filled one.
bool cells_have_gap(const Cells *cells);

// The `count` cells from `first` on; those that the row lacks are empty.
SheetRow cells_row(Cells *cells, int first, int count, size_t line);
void cells_free(Cells *cells);

typedef enum { MARK_POINT = 1, MARK_COMMA = 2 } DecimalMarks;

// The mark of a cell that is a number and can be read in one way only; otherwise 0.
DecimalMarks certain_mark(const char *cell);

typedef struct {
  char separator;
  guint top;    // the first of the sampled rows that is more than a `sep=` line
  guint header; // its index among the sampled rows
  int names;    // in the header of a .cas file; otherwise 0
  bool recognised;
  bool short_header; // it has no cell over the row names
  bool rows_whole;   // the body has rows with line ends, and none of those is short
  int first, count;  // the body's columns that are in use
  DecimalMarks marks;
} SheetLayout;

// Works out the layout from the first rows, which must be undamaged. False if all are blank.
bool layout_find(SheetLayout *layout, const char *text, const GArray *rows,
                 const SheetOptions *options);

static inline DamageKind layout_split(const SheetLayout *layout, Cells *cells, const char *text,
                                      const RawRow *row) {
  return layout->names ? cells_split_case(cells, text, row, layout->separator, layout->names)
                       : cells_split(cells, text, row, layout->separator);
}

// Some rows of a table, whose cells are made a block at a time as they are asked for.
typedef struct {
  const SheetTable *table;
  size_t next, end;
  Arena scratch; // holds the block

  // The rest is private.
  size_t block_first, block_end;
  bool is_damaged; // some cell of the block is
  const char **cells;
  uint32_t *lengths;
} TableRows;

void table_rows_set(TableRows *rows, const SheetTable *table, size_t first, size_t end);

// False at the end, or with `damage`.
bool table_rows_next(TableRows *rows, SheetRow *row, Damage *damage);

struct SheetReader {
  SheetTable table;  // or zeroed
  size_t rows_taken; // of that
  SheetInput input;
  SheetOptions options;
  SheetLayout layout;
  Diagnostics *diagnostics;
  SheetChunk *chunk; // for sheet_next
  SheetChunk *title;
  Arena arena;
};
