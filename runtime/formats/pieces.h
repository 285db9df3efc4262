// How every format streams its tables: in pieces of like size, made on all cores. A piece is a
// batch of small nodes, or a block of a large node's rows.
#pragma once

#include "runtime/formats/format.h"
#include "runtime/rows.h"

// Appends the text for some of a node's rows. It runs on several threads at once.
typedef void (*RowsWriter)(const void *context, const Rows *rows, GString *out);

static inline bool rows_begin_table(const Rows *rows) {
  return rows->first == 0;
}

static inline bool rows_end_table(const Rows *rows) {
  return rows->first + rows->count == rows->node->n_rows;
}

typedef struct {
  Node *const *nodes;
  int count;
} NodeList;

// All nodes, parents before children.
static inline NodeList nodes_in_order(const Model *model) {
  return (NodeList){model->order, model->n_nodes};
}

// Passes all rows of each node to `write`, and reports the progress.
void stream_tables(const Export *export, NodeList list, RowOrder order, RowsWriter write,
                   const void *context, OutFile *file);

// Whether stream_tables passes all of this node's rows at once.
bool fits_one_piece(const Node *node);

// The same as stream_tables for text that holds no table, such as declarations: `write` gets each
// node once.
void stream_declarations(NodeList list, RowsWriter write, const void *context, OutFile *file);

// A short text that is copied in one move.
typedef struct {
  char text[15];
  uint8_t length;
} Mark;

#define MARK(literal)                                                                              \
  { literal, sizeof(literal) - 1 }

typedef enum { LABEL_NONE, LABEL_BEFORE, LABEL_AFTER } LabelPlace;

// A row is written as: open, numbers, close, end. A node with parents may have a label, which names
// their states, before `open` or after `close`.
typedef struct {
  Mark open, between, close, end;
  Mark first_open, last_close; // stand in for `open` and `close` at the ends of the table
  bool nested; // the numbers, and the rows that share each parent's state, stand in parentheses
  LabelPlace label;
  Mark label_open, label_between, label_close;
} RowStyle;

// Appends rows of probabilities. Labels call parent k's states `states[k]`.
void append_rows(GString *out, const Rows *rows, const RowStyle *style,
                 const char *const *const *states, int digits);
