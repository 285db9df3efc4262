// Fitting names to what a format can hold.
#pragma once

#include "runtime/export/pieces.h"
#include "runtime/export/positions.h"

// A plain name is an ASCII letter, then ASCII letters, digits and `_`.
typedef struct {
  size_t longest;          // or 0
  const char *reserved;    // words, each between spaces: " net node "; or NULL
  void (*fix)(char *name); // or NULL. With it any ASCII will do, once it has been through this

  // NULL, or finds a keyword inside a plain name that a reader would trip on. It gets a capital.
  const char *(*find_keyword)(const char *name);

  bool by_peanut; // Peanut looks these names up, by what RNetica's as.IDname makes of them
} NameRule;

// Adds `name` to a table of strings; or, if that or `avoid` has it, letter case aside, the first
// free one of name_2, name_3, ..., cut to `longest` bytes. `avoid` may be NULL, and `longest` 0.
const char *name_claim(Arena *arena, GHashTable *taken, GHashTable *avoid, const char *name,
                       size_t longest);

// The names to write for `names`, which are distinct. Those that fit are kept, and if all do the
// result is `names` itself. No changed name equals another, even in a different letter case. One
// that would not start with a letter gets `prefix`.
const char *const *names_fit(Arena *arena, const NameRule *rule, char prefix,
                             const char *const *names, int count);

// One name, on its own.
const char *name_fit(Arena *arena, const NameRule *rule, const char *name);

// What a format calls a model and its parts.
typedef struct {
  const Export *export;
  const char *model;
  const char *const *nodes;         // by the node's index
  const char *const *const *states; // by the node's index; the node's own where none has changed
  const NodePosition *places;       // by the node's index, for a format that draws them
} Names;

// Fits the model's name, the nodes' full names and all states.
Names *names_new(Export *export, const NameRule *node_rule, const NameRule *state_rule);

// Notes that the `what` called `name` is `written` in the file or folder `where`.
void names_note(Export *export, const char *where, const char *what, const char *name,
                const char *written);

// Adds notes on what has changed in the file or folder `where`. Where that `keeps_true_names`, a
// few will do.
void names_report(Export *export, const Names *names, const char *where, bool keeps_true_names);

// Appends the names of a node's parents, with `between` between them.
void names_append_parents(GString *out, const Names *names, const Node *node, const char *between);

// Appends rows of probabilities, labelled with these names of the states.
void names_append_rows(GString *out, const Names *names, const Rows *rows, const RowStyle *style);

static inline const char *names_parent(const Names *names, const Node *node, int parent) {
  return names->nodes[node->parents[parent]->index];
}
