// A network as a reader found it. Unlike a Model it has not been checked: its names may be any
// UTF-8 text, its numbers may be out of range (but not NAN), and it may have cycles.
#pragma once

#include "base/lists.h"
#include "base/text.h"
#include "compiler/compile.h"
#include "compiler/import/import.h"
#include "grammar/syntax.h"
#include "runtime/tables/links.h"
#include "runtime/tables/rules.h"

#include <math.h>

typedef struct {
  const char *file;
  size_t line; // or 0
} Where;

typedef struct {
  Where where;
  const char *name, *title, *description; // the last two may be NULL
  const char *labels;                     // as source text, or NULL
  GPtrArray *nodes;                       // private to renaming.c
} SketchTask;

typedef struct {
  const char *name, *title, *description; // the last two may be NULL
} SketchState;

// What the files say about the order of a node's states.
typedef enum {
  RANKING_UNKNOWN,
  RANKING_IMPLIED, // parameters take them as highest first
  RANKING_NONE,    // they are known to be in no such order
  RANKING_SETTLED, // pnet wrote the file, and the node's fields say all
} Ranking;

typedef struct SketchNode {
  Where where;
  NodeKind kind;
  SketchTask *task;                         // or NULL
  const char *name;                         // without the task
  const char *title, *description, *column; // or NULL
  const char *comment;                      // lines to put above the declaration, or NULL
  GPtrArray *labels;                        // or NULL

  int n_states;
  SketchState *states;
  bool is_grid;                  // then the language names its states, and only their number counts
  const double *values, *bounds; // or NULL
  const char *codes, *options, *key, *missing; // as source text, or NULL
  Ranking ranking;

  int n_parents;
  struct SketchNode **parents;

  // A node has parameters, a table, or both; then the parameters must give the table. With neither,
  // all its rows are still to be learnt.
  const Link *link; // NULL without parameters
  int n_steps;
  Step *steps;                    // their parents are in the node's order
  bool shares_alpha, shares_beta; // the file gives one for all steps
  double scale, guess, slip;
  const double *table;  // or NULL; its own state varies fastest, and then the last parent
  const bool *unlearnt; // or NULL; marks the table's rows that are uniform for want of numbers

  double prior_weight; // or NAN for the model's
  unsigned fixed;      // bit 1 << ParameterKind
  unsigned allowed;    // bit 1 << Code
  bool kind_is_guessed;
  const char *old_name; // private to renaming.c: the full name that a renamed item had
} SketchNode;

struct Sketch {
  Run *run;
  const ImportRequest *request;
  Arena arena;
  Where where;                            // of the model as a whole
  const char *name, *title, *description; // or NULL
  const char *missing;                    // as source text, or NULL
  double prior_weight;
  GPtrArray *nodes;  // of SketchNode
  GHashTable *tasks; // of SketchTask, by the name that it was read with

  size_t filled_cells; // of tables that take far more memory than their text

  Compilation *usual;   // a node of each kind, with nothing but defaults
  GStringChunk *tables; // their source texts

  Diagnostics *diagnostics; // takes errors at once

  // The rest is private.
  GPtrArray *remarks;   // warnings and notes, which matter only if the import succeeds
  Buckets subjects;     // of the remarks of each kind
  GHashTable *remarked; // each kind with each of its subjects
  GPtrArray *dropped;
};

Sketch *sketch_new(Arena *owner, Run *run, const ImportRequest *request);

static inline SketchNode *sketch_node(const Sketch *sketch, guint index) {
  return sketch->nodes->pdata[index];
}

SketchNode *sketch_add_node(Sketch *sketch, Where where, const char *name, SketchTask *task);

// The task of that name, which is added if it is new.
SketchTask *sketch_task(Sketch *sketch, Where where, const char *name);

// Puts a node that is called Task.Node, as pnet's own files call it, into that task.
void sketch_find_task_in_name(Sketch *sketch, SketchNode *node);

// Peanut's own sets, pnodes and onodes, are not labels. One such as onodes or Proficiency settles a
// kind that would have to be guessed.
void sketch_add_label(Sketch *sketch, SketchNode *node, const char *label);

// Copies the names.
void sketch_set_states(Sketch *sketch, SketchNode *node, const char *const *names, int count);

// What the language makes of a skill or item where nothing is written.
static inline const Node *usual_node(const Sketch *sketch, NodeKind kind) {
  return &sketch->usual->model.nodes[kind];
}

bool has_usual_states(const Sketch *sketch, const SketchNode *node, NodeKind kind);

// Gives the node a kind, with the usual link and rule, and the usual states unless it has some.
void sketch_make_usual(Sketch *sketch, SketchNode *node, NodeKind kind);

// Gives the node a link, and steps that use all parents under `rule`, with the default parameters.
// A step's alpha and beta have room for any rule.
void sketch_set_parameters(Sketch *sketch, SketchNode *node, const Link *link, const Rule *rule);

// Narrows a step to the parents that `uses` marks.
void sketch_set_step_parents(Sketch *sketch, const SketchNode *node, Step *step, const bool *uses);

// Gives up the node's parameters for its stored table, and says why. Takes over `comment`.
void sketch_keep_table(Sketch *sketch, SketchNode *node, GString *comment, const char *why);

// The cells of the node's table; 0, after an error, if they pass the language's limit.
size_t sketch_cells(Sketch *sketch, const SketchNode *node);

// The set of the nodes that have children.
GHashTable *sketch_parents(const Sketch *sketch);

// Decides the kind of each node with `kind_is_guessed` from its place in the graph, and says so.
void sketch_guess_kinds(Sketch *sketch);

// NULL for NULL or "".
static inline const char *text_or_null(const char *text) {
  return text && *text ? text : NULL;
}

// messages.c

// Task.Node inside a task.
const char *sketch_full_name(Sketch *sketch, const SketchNode *node);

Diagnostic *sketch_error(Sketch *sketch, Where where, Code code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
#define SKETCH_FAIL(...) (sketch_error(__VA_ARGS__), false)
#define SKETCH_HINT(sketch, error, ...) diag_hint((sketch)->diagnostics, error, __VA_ARGS__)

// A warning or a note. Those with one code and format are of one kind, and are told together by
// their subjects, such as nodes' names. A remark without a `subject` stands alone.
void sketch_remark(Sketch *sketch, Severity severity, Where where, Code code, const char *subject,
                   const char *format, ...) G_GNUC_PRINTF(6, 7);

// The same about a node, whose name leads the message.
void node_remark(Sketch *sketch, Severity severity, const SketchNode *node, Code code,
                 const char *format, ...) G_GNUC_PRINTF(5, 6);

// "A, B and C".
const char *sketch_list(Sketch *sketch, const GPtrArray *names);

// Records that something ("saved findings") does not come along. One note lists all of them.
void sketch_drop(Sketch *sketch, const char *what);

static inline bool sketch_failed(const Sketch *sketch) {
  return sketch->diagnostics->errors > 0;
}

// Moves the remarks to the diagnostics.
void sketch_hand_over_remarks(Sketch *sketch);

// literals.c: numbers and texts as the language spells them.

typedef void AppendNumber(GString *out, double value);

// Appends a number exactly.
void append_literal(GString *out, double value);

// Appends numbers between two brackets, "[]" or "()".
void append_numbers_in(GString *out, const char *brackets, const double *values, int count,
                       AppendNumber *append);

const char *list_text(Arena *arena, const double *values, int count);

// In quotes; NULL for NULL.
const char *string_text(Arena *arena, const char *text);

// What a cell of a response file holds. Without `bare_names`, all texts are in quotes, so that none
// is taken for a let.
void append_cell(GString *out, const char *cell, bool bare_names);

// intervals.c

// Peanut takes the middle of an interval as its theta. This does so where a child would use it.
void sketch_value_intervals(Sketch *sketch);

// score_codes.c

// Sees to it that a number in a response file is read as the files mean it, or not at all.
void settle_scores(Sketch *sketch);

// renaming.c

// Makes all names valid and distinct, and brings each task's nodes together.
void settle_names(Sketch *sketch);

// A file's name without its folder and its ending, in NFC.
const char *name_of_file(Arena *arena, const char *path);

// The readers. Each fills a sketch from the files of its request, or reports errors to it.

bool looks_like_netica(const Source *source);

void read_netica(Sketch *sketch);
void read_sheets(Sketch *sketch);
void read_frames(Sketch *sketch);
void read_qmatrix(Sketch *sketch);
void read_correlations(Sketch *sketch);
