// Where numbers are written. A node of a loop or template has no text of its own to override a
// value in, and an override would cut the tie of a shared number, so those are changed where they
// stand.
#pragma once

#include "compiler/load/source_sheet.h"
#include "compiler/rewrite/edit.h"

typedef enum {
  SITE_NONE,  // it follows from others in a way that leaves no one place to change
  SITE_TEXT,  // in a source
  SITE_CELL,  // of a sheet; it may be empty
  SITE_FIELD, // a default, for which a field would be added to a loop's or template's node
} SiteKind;

typedef struct {
  SiteKind kind;
  Span span; // of the text, or of the node that would get the field
  const SourceSheet *sheet;
  int row, column;
  const Stmt *owner; // that node, and the name of the field
  const char *field;

  double number; // as written, in `spelling`
  Spelling spelling;
  const Parameter *parameter; // that it is a part or the whole of, or NULL
  const Expr *part;           // such as `row.b`, where it is one operand of that parameter
  bool is_operand;            // of arithmetic, so that it is not the node's number itself
} Site;

// Whether one of a linked node's numbers (see parameters.h) is changed at its sites, and not by a
// Change of its setting.
static inline bool number_has_sites(const Compilation *compilation, const Node *node, int at) {
  return compilation->origins[node->index].declaration->is_instance ||
         (node->terms && node->terms[at]);
}

// Appends the Sites that the number comes from: at least one.
void number_sites(const Compilation *compilation, const Node *node, int at, GArray *sites);

// For a node of a loop or template: appends a Site for each state in the line that gives a row of
// its written table. Returns whether they can all be changed.
bool row_sites(const Compilation *compilation, const Node *node, size_t row, GArray *sites);

bool site_equal(const Site *a, const Site *b);

// What tells it from a number's other sites: "Severity[Ann]", "row.b"; or NULL. The caller frees
// it.
char *site_name(const Site *site);

// For readers: "bank.csv, line 3, column b", "template 'Simulation'".
const char *site_describe(Arena *arena, const Compilation *compilation, const Site *site);

// The edit that gives a cell this number, with the sheet's own separator, decimal mark and quotes.
TextEdit cell_edit(Arena *arena, const Site *site, double number);
