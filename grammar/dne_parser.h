// What the scanner, the grammar and the actions of dne.h's parsers share.
#pragma once

#include "grammar/dne.h"

typedef struct {
  Arena *arena;
  void *scanner;
  int start_token; // chooses between the two grammars; 0 once it has been read
  size_t line;
  int depth;
  RExpr *expression;

  // For a file only.
  const Source *source;
  GIConv converter;
  Diagnostics *diagnostics;
  DneBlock *blocks;
  GArray *numbers;  // the entries of the value that is being read
  GPtrArray *texts; // as long as `numbers` up to the last text
  size_t row_length;
  bool misencoded;
} DneParser;

// How many entries a list has of its own, and whether any of them is a list. Like all the grammar's
// values it is one word wide, since the parser copies one at every step.
typedef struct {
  uint32_t count;
  uint32_t nested; // a bool
} DneShape;

// Runs the parser over a text; true if it fits the grammar.
bool dne_run(DneParser *parser, const char *text, size_t length);

// Reports the file's one error, at the scanner's line.
void dne_fail(DneParser *parser, Code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

void dne_count_lines(DneParser *parser, const char *text, size_t length);

// The UTF-8 for the bytes between a string's quotes.
const char *dne_decode(DneParser *parser, const char *text, size_t length);

void dne_add_number(DneParser *parser, double number);
void dne_add_text(DneParser *parser, const char *text);
DneShape dne_add_inner_list(DneParser *parser, DneShape inner);

// Makes a field of the entries added since the last one.
void dne_add_field(DneParser *parser, DneBlock *block, const char *name, size_t line);
void dne_add_block(DneBlock *outer, DneBlock *block, const DneBlock *inside);
void r_add_argument(RExpr *call, RExpr *value);
