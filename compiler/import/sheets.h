// What the parts of the reader of Peanut's sheets share.
#pragma once

#include "compiler/import/worksheet.h"

typedef enum { SHEET_NODES, SHEET_Q, SHEET_OMEGA, SHEET_NETS, SHEET_KIND_COUNT } SheetKind;

// The rows of one node in one sheet.
typedef struct {
  const char *model, *name;
  int count;
  const WorksheetRow *const *rows;
} NodeRows;

typedef struct {
  Sketch *sketch;
  Worksheet *worksheets[SHEET_KIND_COUNT]; // Nets may be NULL
  const char *hub;                         // the model that holds the skills
  GHashTable *nodes, *folded;              // of SketchNode: see sheets_find
} Sheets;

// sheets_rows.c

// Lets sheets_find find the node.
void sheets_index(const Sheets *sheets, const char *model, SketchNode *node);

// The node that the Nodes sheet has in a model, or NULL. Letter case counts only where it tells two
// nodes apart.
SketchNode *sheets_find(const Sheets *sheets, const char *model, const char *name);

// The rows of each node, in the order of their first rows, as NodeRows.
GArray *sheets_rows_by_node(const Worksheet *ws, const char *name_column);

// The row that fills a column that speaks for the whole node; the first row if none does. Rows that
// disagree are reported.
const WorksheetRow *sheets_row_with(const Worksheet *ws, const NodeRows *node, int column);

// Checks the column NStates against the states that the node's rows make up.
bool sheets_check_count(const Worksheet *ws, const NodeRows *node, int n_states);

// sheets.c

// Peanut's Nets sheet; or NULL, with nothing reported, if the file is anything else.
Worksheet *sheets_open_nets(Sketch *sketch, const Source *source);

// The name of the net whose Pathname is that file, its folder and ending aside. NULL unless there
// is just one.
const char *sheets_net_of_file(const Worksheet *nets, const char *path);

// sheets_nodes.c

void sheets_read_nodes(Sheets *sheets);

// sheets_parameters.c

// For SHEET_OMEGA or SHEET_Q.
void sheets_read_parameters(const Sheets *sheets, SheetKind kind);
