// A network as a reader found it. Unlike a Model it has not been checked: its names may be any
// UTF-8 text, its numbers may be out of range (but not NAN), and it may have cycles.
#pragma once

#include "compiler/import/import.h"
#include "runtime/base/text.h"
#include "runtime/links.h"
#include "runtime/rules.h"

#include <math.h>

typedef struct {
  const char *file;
  size_t line; // or 0
} Where;

typedef struct {
  Where where;
  const char *name, *title, *description; // the last two may be NULL
  const char *labels;                     // as source text, or NULL
} DraftTask;

typedef struct {
  const char *name, *title, *description; // the last two may be NULL
} DraftState;

typedef struct DraftNode {
  Where where;
  NodeKind kind;
  DraftTask *task;                          // or NULL
  const char *name;                         // without the task
  const char *title, *description, *column; // or NULL
  const char *comment;                      // lines to put above the declaration, or NULL
  GPtrArray *labels;                        // or NULL

  int n_states;
  DraftState *states;
  const double *values, *bounds; // or NULL

  int n_parents;
  struct DraftNode **parents;

  // A node has parameters, a table, or both. With both, the parameters must give the table.
  const Link *link; // NULL without parameters
  int n_steps;
  Step *steps; // their parents are in the node's order
  double scale, guess, slip;
  const double *table; // or NULL; its own state varies fastest, and then the last parent

  double prior_weight; // or NAN for the model's
  unsigned fixed;      // Fixed bits
  unsigned allowed;    // bit 1 << Check
  bool kind_is_guessed;
} DraftNode;

struct Draft {
  const ImportRequest *request;
  Arena arena;
  Where where;                            // of the model as a whole
  const char *name, *title, *description; // or NULL
  double prior_weight;
  GPtrArray *nodes;  // of DraftNode
  GHashTable *tasks; // of DraftTask, by the name that it was read with

  size_t functable_cells; // counted, since they take far more memory than their text

  Diagnostics *diagnostics; // takes errors at once

  // The rest is private.
  size_t errors_before;
  Diagnostics remarks; // warnings and notes, which matter only if the import succeeds
  GPtrArray *dropped;
};

void draft_init(Draft *draft, const ImportRequest *request, Diagnostics *diagnostics);
void draft_free(Draft *draft);

static inline DraftNode *draft_node(const Draft *draft, guint index) {
  return draft->nodes->pdata[index];
}

DraftNode *draft_add_node(Draft *draft, Where where, const char *name, DraftTask *task);

// The task of that name, which is added if it is new.
DraftTask *draft_task(Draft *draft, Where where, const char *name);

// Puts a node that is called Task.Node, as pnet's own files call it, into that task.
void draft_find_task_in_name(Draft *draft, DraftNode *node);

// Peanut's own sets, pnodes and onodes, are not labels. One such as onodes or Proficiency settles a
// kind that would have to be guessed.
void draft_add_label(DraftNode *node, const char *label);

// Gives the node these states, from a list that ends with NULL.
void draft_set_states(Draft *draft, DraftNode *node, const char *const *names);

// The states that a node of that kind has by default, ending with NULL.
const char *const *usual_states(NodeKind kind);
bool draft_has_states(const DraftNode *node, const char *const *names);

// Gives the node a link, and steps that use all parents under `rule`, with the default parameters.
// A step's alpha and beta have room for any rule.
void draft_set_parameters(Draft *draft, DraftNode *node, const Link *link, const Rule *rule);

// Narrows a step to the parents that `uses` marks.
void draft_set_step_parents(Draft *draft, const DraftNode *node, Step *step, const bool *uses);

// The cells of the node's table; 0, after an error, if they pass the language's limit.
size_t draft_cells(Draft *draft, const DraftNode *node);

// Decides the kind of each node with `kind_is_guessed` from its place in the graph, and says so.
void draft_guess_kinds(Draft *draft);

// For files that have no order of their own: top-level skills first, and those without parents
// before the others.
void draft_put_skills_first(Draft *draft);

// Peanut takes the middle of an interval as its theta. This does so where a child would use it.
void draft_value_intervals(Draft *draft);

// Task.Node inside a task.
const char *draft_full_name(Draft *draft, const DraftNode *node);

// NULL for NULL or "".
static inline const char *text_or_null(const char *text) {
  return text && *text ? text : NULL;
}

// messages.c

Diagnostic *draft_error(Draft *draft, Where where, const char *code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
#define DRAFT_HINT(draft, error, ...) diag_hint((draft)->diagnostics, error, __VA_ARGS__)

void draft_remark(Draft *draft, Severity severity, Where where, const char *code,
                  const char *format, ...) G_GNUC_PRINTF(5, 6);

// Records that something ("saved findings") does not come along. One note lists all of them.
void draft_drop(Draft *draft, const char *what);

static inline bool draft_failed(const Draft *draft) {
  return draft->diagnostics->errors > draft->errors_before;
}

// Moves the remarks to the diagnostics.
void draft_hand_over_remarks(Draft *draft);

// names.c

// Makes all names valid and distinct, and brings each task's nodes together.
void settle_names(Draft *draft);

// The nearest thing to `text` that is a name; `prefix` leads where it cannot begin with a letter.
const char *name_from_text(Arena *arena, const char *text, const char *prefix);

// A set of names, letter case aside.
GHashTable *name_set_new(void);

// Adds `name` to the set; or, if it is taken, the first free one of name_2, name_3, ...
const char *name_set_claim(GHashTable *set, Arena *arena, const char *name);
