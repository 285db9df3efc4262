// Source text to checked model: the compiler's front door.
#pragma once

#include "compiler/blocks.h"
#include "compiler/load/files.h"

typedef struct {
  FileReader reader;
  bool record_uses; // fill in the compilation's `uses`
  Run *run;

  // Forgets each node's own block as soon as the node is worked out, and makes no table of
  // parameters. That saves a third of the time and memory. For those who need the model and its
  // messages, and not where each setting is.
  bool tables_only; // it is passed by for a model with a calibration

  // With `tables_only`, keeps each node's `fields` and `steps` all the same, which is what a diff
  // needs. Both are then passed by for a model that has groups or shared numbers too.
  bool keeps_origins;

  // A fit is about to replace the calibration sheet. So it may be missing, and rows that no longer
  // fit are dropped with a note.
  bool recalibrating;
} CompileOptions;

// Where one step's setting was written. Both are NULL for a default.
// field->owner is the node, the rubric, or a level of either.
typedef struct {
  const Stmt *field;
  // The step's entry where the field's value is a list written right there; else the whole value,
  // which may be the name of a `let`.
  const Expr *value;
  bool once; // it is written once for all steps
} Origin;

typedef struct {
  Origin settings[STEP_SETTING_COUNT];
  const Stmt *parents; // the `q` field or `level` line that gives the step's parents, or NULL
} StepOrigins;

// Whether a step's alphas or betas come from a value for all steps. The default betas differ.
static inline bool is_for_all_steps(const Node *node, const StepOrigins *step, ParameterKind kind) {
  const Origin *origin = &step->settings[setting_of_parameter(kind)];
  if (kind == PARAMETER_ALPHA && (!origin->field || node->link->parallel))
    return true;
  return origin->field && origin->once;
}

// One of a node's numbers (see parameters.h) as it is spelt, and a beta without the shift.
typedef struct {
  double number;
  const Given *given; // these two are NULL for a default
  const Value *value;
} WrittenNumber;

static inline Spelling written_spelling(const WrittenNumber *number) {
  return number->given ? number->given->field->spelling : SPELLING_PLAIN;
}

// Where a node and its settings were written. Under `tables_only`, all from `blocks` to `lines` is
// NULL, but for what `keeps_origins` keeps.
typedef struct {
  const Stmt *declaration; // it may be an instance. Its `owner` is the task, if it has one.
  const Stmt *rubric;      // or NULL
  const Stmt *table;       // its own or its rubric's, if that is what gives its probabilities
  const Stmt *states;      // the field or first level that declares them, or NULL
  const Block *blocks[LAYERS];

  // The field in force for each setting, the node's or else the rubric's. NULL for a default and
  // for an inherited one that was dropped. For the settings of steps, see `steps`.
  const Stmt **fields;
  StepOrigins *steps; // one for each of the node's steps
  WrittenNumber *numbers;
  const Value *lines; // the probabilities of each line of its table; an empty list for `?`
  double shift;       // as written
  unsigned allowed;   // bit 1 << Code

  // Whether all of the node could be worked out. If not, it has no states where those are unknown,
  // and parents that were not found are NULL.
  bool complete;
} NodeOrigins;

// A name that refers to a declaration: a node, task, rubric, let, rule, placeholder or state.
// Each half of `Task.Node` is one use. The same use may be listed more than once, and a name in a
// `let` or rubric may refer to different things for different nodes.
typedef struct {
  Span at;
  const Expr *declared; // the name where it is declared
} Use;

// An `import`, or a loop or `calibration` that names a sheet, and where it led.
typedef struct {
  const Stmt *stmt;
  const char *path, *identity;
  const Tree *tree; // NULL if the file could not be read
  bool is_first;    // of those that lead there, so the file's declarations stand in its place
} Import;

typedef struct {
  Diagnostics diagnostics; // in the order of the text
  Model model;             // fit to use as a whole only if there are no errors
  NodeOrigins *origins;    // one for each of the model's nodes
  GPtrArray *trees;        // of Tree: the main file, its imports, and then the sheets
  GPtrArray *declarations; // of Stmt: the top-level statements of all files, imports in place
  GPtrArray *instances;    // the same, with loops run and templates filled in
  bool is_generated;       // it has a loop or a template
  GArray *imports;         // of Import, in the order of the declarations; the sheets' come last
  bool lost_nodes;         // a loop could not declare all of its nodes
  bool incomplete;         // some source is missing, so an unknown name may be no mistake
  GHashTable *definitions; // by name: the Definition of each let and rule
  GHashTable *rubrics;     // by name: Rubric
  GHashTable *templates;   // by name: Stmt
  const Stmt *model_stmt;  // the first `model` line, or NULL
  const Stmt **task_stmts; // one for each of the model's tasks
  GPtrArray *rules;        // the built-in ones, then the model's own, which hide their namesakes
  const Derivation **derivations; // by parameter: NULL for a plain one; or NULL for all
  const char *calibration_path;   // or NULL
  const SourceSheet *calibration; // NULL also if it is missing
  GArray *uses;                   // of Use, if asked for
  Arena arena;                    // holds the trees and the model
} Compilation;

// `options` may be NULL. Returns NULL only if the main file cannot be read.
Compilation *compile(const char *path, const CompileOptions *options, GError **error);

// Compiles the same files again, whatever has become of them since, with texts[rank] in place of
// each one's text where that is not NULL. `new_file` is the text of one that it did not have, or
// NULL. The options' reader is not used.
Compilation *compile_again(const Compilation *old, GString *const *texts, const char *new_file,
                           const CompileOptions *options);

// Compiles a text that imports nothing. `options` may be NULL, and their reader is not used.
Compilation *compile_text(const char *path, const char *text, const CompileOptions *options);

void compilation_free(Compilation *compilation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Compilation, compilation_free)

// The paths of its files, the main one first, ending with NULL. It lives as long as the
// compilation.
const char *const *compilation_paths(Compilation *compilation);

// Its file of that rank.
static inline Source *compilation_source(const Compilation *compilation, guint rank) {
  return ((const Tree *)compilation->trees->pdata[rank])->source;
}

// For each of the compilation's diagnostics, the node in whose declaration it lies; else the first
// node in whose rubric it lies; else NULL. The caller frees the array.
const Node **compilation_blame(const Compilation *compilation);
