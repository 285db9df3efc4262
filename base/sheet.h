// The one reader of CSV and TSV, as people save them. docs/csv-files.md says what it accepts.
//
// It streams: memory is bounded by a chunk and the limits below, whatever the size of the file.
//
//   g_autoptr(Sheet) sheet = sheet_open(path, NULL, 0, &options, diagnostics);
//   for (SheetRow row; sheet_next(sheet, &row);)
//     ...
//   if (sheet->failed) ...
#pragma once

#include "base/diag.h"

enum {
  SHEET_MAX_ROW_BYTES = 16 << 20,
  SHEET_MAX_COLUMNS = 1 << 20,
  SHEET_HEADER_ROWS = 50,      // the header is among the first so many rows that are not blank
  SHEET_SAMPLE_ROWS = 1000,    // the rows that show the columns in use and the decimal mark
  SHEET_CHUNK_BYTES = 1 << 20, // a chunk ends with the row that passes this size
};

// Cells are UTF-8 without outer spaces, end in a NUL, and have LF for the line ends inside them.
// They last until the next row is read from the same sheet or chunk.
typedef struct {
  const char *const *cells;
  const uint32_t *lengths; // in bytes
  int count;               // in the body, always the header's: a short row is filled with ""
  size_t line;             // where the row starts, from 1
  bool blank;              // every cell is empty
  bool empty_line;         // blank, and without even a separator or a pair of quotes
} SheetRow;

// How well a row would do as the header, such as the number of names known in it; 0 for not at all.
// Each row near the top is offered under each separator. The best wins, and of equals the first.
typedef int (*HeaderScore)(const SheetRow *row, void *context);

typedef struct {
  const char *encoding; // a name that iconv knows, from --encoding; NULL for UTF-8
  HeaderScore score;    // or NULL: the header is the first row that is about as wide as most
  void *context;
  bool first_wins; // the first row with any score wins, unless it is a title just over another
  bool keep_blank; // hand out blank rows of the body too

  // As in .cas files: runs of blanks may separate cells, braces hold one together, and lines that
  // start with // are skipped.
  bool netica;

  // Where a pipe pauses, chunks end early, and the layout is judged by the rows so far, if they
  // have a recognised header and a row under it. Not for sheet_next.
  bool heeds_pauses;
} SheetOptions;

typedef struct SheetReader SheetReader;

typedef struct {
  const char *name; // as it is shown to the user

  // Lasts as long as the sheet. Empty columns at either side are left out. A column of row names
  // is named "", also where R left its cell out of the header.
  SheetRow header;
  bool recognised; // `score` chose the header; otherwise it was chosen as if there were no `score`
  bool is_table;   // see sheet_open_table

  // Reading has stopped, and an error (code CODE_CSV, "encoding" or "limit") is in the diagnostics;
  // or, if the file could not be read or the encoding is unknown (status 2), in `error` instead.
  bool failed;
  GError *error;

  SheetReader *reader; // private
} Sheet;

// Reads as far as the header, and never returns NULL: see `failed`. The text is `bytes`, or for
// NULL the file `name`, where "-" is standard input. `bytes` and `diagnostics` must outlive the
// sheet.
Sheet *sheet_open(const char *name, const void *bytes, size_t size, const SheetOptions *options,
                  Diagnostics *diagnostics);

// Room for some cells of one column, each `stride` after the last.
typedef struct {
  const char **cells;
  uint32_t *lengths;
  size_t stride;
} CellRun;

// Cells that are in memory, a column at a time.
typedef struct {
  const char *const *names; // of the columns, like cells
  int n_columns;
  size_t n_rows;

  // Puts `count` cells of a column, from row `first` on, into `out`.
  // They must be as in a SheetRow, and may lie in `scratch`. A cell that is not UTF-8 is NULL, and
  // makes it return false. It is called on any thread.
  bool (*fill)(const void *context, int column, size_t first, size_t count, CellRun out,
               Arena *scratch);
  const void *context;
} SheetTable;

// A sheet that has a table's rows, whose lines count them from 1. What the table points to must
// outlive it.
Sheet *sheet_open_table(const char *name, const SheetTable *table, Diagnostics *diagnostics);

// Opens a converter from `encoding` to UTF-8, or none for NULL. False if the encoding is unknown.
bool converter_open(GIConv *converter, const char *encoding, GError **error);

void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

// The next row of the body. False at the end, or once the sheet has failed.
bool sheet_next(Sheet *sheet, SheetRow *row);

// The share of the input that has been read, from 0 to 1; 0 for a pipe.
double sheet_progress(const Sheet *sheet);

// For several threads, in place of sheet_next: one at a time takes a chunk of whole rows, which is
// cheap, and then splits it while the others do the same. Where chunks end depends on the text and
// on `max_rows` alone. A chunk can be filled again and again.
typedef struct SheetChunk SheetChunk;

SheetChunk *sheet_chunk_new(Arena *owner);

// Fills the chunk with up to `max_rows` rows, blank ones counted. False at the end, or once the
// sheet has failed, or at a pause that is heeded.
bool sheet_take(Sheet *sheet, SheetChunk *chunk, size_t max_rows);

// Once that was false: whether it was for a pause; and then waits for the pause to end.
bool sheet_is_paused(const Sheet *sheet);
void sheet_resume(Sheet *sheet);

// A new chunk with the next rows, which are left to be taken again.
SheetChunk *sheet_peek(Arena *owner, Sheet *sheet, size_t max_rows);

// The rows above the header that are not blank, from the first, cut to the header's columns. The
// chunk is the sheet's own.
SheetChunk *sheet_title(Sheet *sheet);

// False at the chunk's end, or at a damaged row. It touches nothing but the chunk.
bool sheet_chunk_next(SheetChunk *chunk, SheetRow *row);

// If sheet_chunk_next stopped at a damaged row, fails the sheet with that error and returns false.
// Call it for each chunk in the order of taking, and not while another thread is in sheet_take.
bool sheet_chunk_check(Sheet *sheet, const SheetChunk *chunk);

typedef enum {
  SHEET_NUMBER,
  SHEET_NOT_NUMBER,
  SHEET_AMBIGUOUS, // such as 1,234, where the file does not show that this is its decimal mark
} SheetNumber;

// Reads a whole cell as a number, with a decimal point or comma, an exponent, or `Inf`. Marks
// between thousands are never taken. Safe on any thread.
SheetNumber sheet_number(const Sheet *sheet, const char *cell, double *value);

// What it takes to read a sheet's numbers and find its cells, once the reader is gone.
typedef struct {
  char separator;
  char decimal_mark; // 0 where the file has both
  int first_column;  // how many empty ones were left out before it
  bool short_header; // the header has no cell over the row names
} SheetStyle;

SheetStyle sheet_style(const Sheet *sheet);
SheetNumber sheet_style_number(SheetStyle style, const char *cell, double *value);

// The hint that goes with an error about SHEET_AMBIGUOUS.
#define SHEET_AMBIGUOUS_HINT                                                                       \
  "the mark could be decimal or stand between thousands: add a 0 after the decimals, or leave "    \
  "the mark out"
