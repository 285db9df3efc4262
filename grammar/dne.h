// Netica's DNET text, and the R expressions that Peanut keeps in its strings, as trees.
#pragma once

#include "base/diag.h"

enum { DNE_MAX_DEPTH = 200 };

// A field's value, with nested lists made flat. A value without parentheses has one entry.
typedef struct DneField {
  const char *name;
  size_t line;
  size_t count;
  double *numbers;    // NAN for an entry that is no number
  const char **texts; // words and strings; "" for an empty slot. NULL for a number, or for all
  size_t row_length;  // of the innermost lists, where lists are nested: SIZE_MAX if they differ
  bool misencoded;    // a string in it is not text in the encoding given
  struct DneField *next;
} DneField;

// `KEYWORD NAME { ... };`
typedef struct DneBlock {
  const char *keyword, *name;
  size_t line;
  bool inherits; // it is a `define`, or names one
  DneField *fields, *last_field;
  struct DneBlock *blocks, *last_block, *next;
} DneBlock;

// The blocks of a file, or NULL after an error. `converter` turns its strings into UTF-8, and is
// NULL if they are that already.
DneBlock *dne_parse_file(const Source *source, GIConv converter, Arena *arena,
                         Diagnostics *diagnostics);

// The first field of that name, or NULL.
const DneField *dne_field(const DneBlock *block, const char *name);

static inline const char *dne_text(const DneField *field, size_t entry) {
  return field && field->texts && entry < field->count ? field->texts[entry] : NULL;
}

typedef enum { R_NUMBER, R_STRING, R_SYMBOL, R_CALL } RExprKind;

// `3:2` is a call of ":". Arguments lose their names, since Peanut binds by position.
typedef struct RExpr {
  RExprKind kind;
  const char *text; // the string, symbol or function
  double number;
  struct RExpr *arguments, *last_argument, *next;
} RExpr;

// NULL if `text` is not one expression of the kind that R's dput writes for data.
RExpr *dne_parse_r(const char *text, Arena *arena);
