// What each column of a response file is: a node's responses, the weight, or text to carry through.
#pragma once

#include "runtime/responses/coding.h"
#include "runtime/responses/node_index.h"

enum { MAX_CARRIED_COLUMNS = 10000, NO_COLUMN = -1 };

typedef struct {
  int column;
  const Node *node;
  const Vocabulary *vocabulary;
} NodeColumn;

typedef struct {
  const Model *model;
  const ResponseOptions *options;
  NodeIndex nodes;
  Diagnostics *diagnostics;
  Sheet *sheet; // this and the coding are set once the header is found
  Coding *coding;

  NodeColumn *evidence; // in the order of the file
  int *order;           // their nodes, and then -1
  int *carried;
  int *strangers; // those of the carried ones that are no node's, and were not asked for
  int n_evidence, n_carried, n_strangers;
  int n_groups;                   // whose columns are both evidence and carried
  int weight;                     // or NO_COLUMN
  int long_columns[LONG_COLUMNS]; // each NO_COLUMN where a row is a person
  bool *observed;                 // by node index: whether the file can hold responses to it

  Arena arena;
} Columns;

#define COLUMN_ERROR(columns, ...)                                                                 \
  diag_add_at((columns)->diagnostics, SEVERITY_ERROR, (columns)->sheet->name,                      \
              (columns)->sheet->header.line, CODE_COLUMN, __VA_ARGS__)

void columns_init(Columns *columns, const Model *model, const ResponseOptions *options,
                  Diagnostics *diagnostics);

// A HeaderScore, whose context is the Columns.
int columns_score_header(const SheetRow *row, void *context);

// Sorts the sheet's columns. Returns false after errors.
bool columns_match(Columns *columns);

// The node that a cell names, or NULL. Only those count that are items, or skills to be observed.
const Node *columns_find_item(const Columns *columns, const SheetRow *row, int column);

// The same, or a group.
const Node *columns_find_evidence(const Columns *columns, const SheetRow *row, int column);

bool columns_is_group(const Columns *columns, int column);

// For messages: a column's name, or "column 1" if it has none, as over R's row names; and a list of
// all `count` columns.
const char *column_label(Arena *arena, const char *const *names, int column);
const char *column_labels(Arena *arena, const char *const *names, int count);

// The items and skills whose responses count, but are not in the file.
GPtrArray *columns_find_wanting(const Columns *columns);

// Reports those nodes: an error for a skill, and a note for the items. A group that the responses
// depend on is an error too.
void columns_report_wanting(const Columns *columns);

// The row's weight, which is 1 without a column of weights. False if the cell holds none.
bool columns_read_weight(const Columns *columns, const SheetRow *row, double *weight);

// header.c: the header is the first row that names items. These find where that was the wrong row.

// Refuses a file where a title was taken for the header, or the first row of a long file. Returns
// false if it does.
bool header_check_wide(const Columns *columns);

// Refuses a row above the header that holds responses, and notes that any others are skipped.
void header_check_title(const Columns *columns);

// Whether a row of the body names items where its responses should be.
bool header_is_repeated(const Columns *columns, const SheetRow *row, bool has_fault);
void header_report_repeated(const Columns *columns, size_t line);
