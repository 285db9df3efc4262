// What the parts of the .dne reader share.
#pragma once

#include "compiler/import/worksheet.h"
#include "grammar/dne.h"

// A block of one file.
typedef struct {
  Sketch *sketch;
  const char *file;
  const DneBlock *block;
} Netica;

static inline Where netica_where(const Netica *in, const DneField *field) {
  return (Where){in->file, field ? field->line : in->block->line};
}

// netica_fields.c

// Reports an error at a field, or at the block for NULL, and returns false.
bool netica_error(const Netica *in, const DneField *field, Code code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

// The field of that name, of the block or of its `user` block; NULL if it is missing or has no
// entries. A string that cannot be decoded is reported.
const DneField *netica_field(const Netica *in, const char *name);
const DneField *netica_user_field(const Netica *in, const char *name);

// The one word or string of such a field; NULL if that is missing or empty.
const char *netica_text(const Netica *in, const char *name);
const char *netica_user_text(const Netica *in, const char *name);

// Peanut's Truename, else the block's name.
const char *netica_true_name(const Netica *in);

// Whether the field has `count` entries, and whether so many from `first` on are numbers. Where
// not, that is reported.
bool netica_has_count(const Netica *in, const DneField *field, size_t count);
bool netica_has_numbers(const Netica *in, const DneField *field, size_t first, size_t count);

// netica_node.c

// 0 where the node does not say.
size_t netica_count_states(const Netica *in);

// Reads all of a node that does not depend on its parents.
void netica_read_node(const Netica *in, SketchNode *node);

// Reads its table, parameters and prior weight. `net_weight` may be NAN.
void netica_read_distribution(const Netica *in, SketchNode *node, double net_weight);

// netica_table.c

// Reads `probs` or `functable`, if either is set.
void netica_read_table(const Netica *in, SketchNode *node);

// netica_extras.c

// Reads what pnet's own files add to a node. It comes after the NodeSets, since it overrules them.
void netica_read_extras(const Netica *in, SketchNode *node);

// The same for what depends on its parents and its table: `?` rows, and being a group.
void netica_read_table_extras(const Netica *in, SketchNode *node);

// Gives the model the `missing` that its nodes took from it.
void netica_find_model_missing(Sketch *sketch);

// The labels in a user field as source text, or NULL.
const char *netica_task_labels(const Netica *in, const char *name);

// netica_files.c

typedef struct {
  Netica in;
  const char *name;
  SketchTask *task;    // NULL for the hub
  GHashTable *entries; // of Entry, by Netica's name
  GPtrArray *nodes;    // the entries that have a node
  int n_stubs;
  bool needs_hub; // a stub is a parent
} Net;

// A `node` or `param` block.
typedef struct {
  Netica in;
  SketchNode *node; // NULL for a stub, a constant, or what is refused
  bool is_stub, is_constant;
} Entry;

typedef struct {
  Sketch *sketch;
  int n_nets;
  Net *nets, *hub;
  Worksheet *listing; // Peanut's Nets sheet, or NULL
  GHashTable *shared; // the entries that stubs can stand for, by each name that they go by
} Nets;

// Parses the request's files, finds the hub and names the spokes. False after an error.
bool nets_open(Nets *nets, Sketch *sketch);

// read_peanut.c

// Reads the parameters in the node's `user` block, if it has any. Parameters that the language
// cannot hold are an error, unless the node has a table to fall back on.
void peanut_read_parameters(const Netica *in, SketchNode *node);

// The prior weight in an R text, or NAN if it is not one number. `text` may be NULL.
double peanut_prior_weight(Sketch *sketch, const char *text);

// The strings of an R text such as c("a", "b"), joined by commas: see append_cell. NULL if it is
// anything else, or has none.
const char *peanut_cells(Sketch *sketch, const char *text, bool bare_names);
