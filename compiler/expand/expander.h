// What the parts of the expansion share. Each file needs only those above it:
//   meanings.c      what a name means in a scope, and messages
//   references.c    names in cells that mean nodes, and marked(row)
//   substitution.c  copies of values
//   loops.c         what a loop runs over
//   templates.c     a task's arguments
//   size.c          the limits, before any memory is taken
//   copies.c        copies of nodes and fields
//   many_rows.c     a long sheet's nodes, on all cores
//   expand.c        the loops and tasks, in order
#pragma once

#include "base/suggest.h"
#include "base/text.h"
#include "compiler/expand/expand.h"

// Where an expression leads when its names are followed through a scope.
typedef struct {
  const Expr *written;  // where it started
  const Expr *expr;     // where it ended; NULL after an error
  const Binding *scope; // of `expr`
  const Binding *row;   // if that is a cell, or with NO_COLUMN a whole row
  int column;
  const char *placeholder; // the first on the way, or NULL
  const char *tail;        // what followed the dot, where the part before it was bound to a name
} Meaning;

// Which entries of a list of parents, or of a vector, were empty cells.
typedef struct Gaps {
  const Expr *written; // the brackets; NULL for none
  const Binding *scope;
  bool *empty;
  struct Gaps *next;
} Gaps;

// A marked(row), which is filled in when all skills are known.
typedef struct {
  const Expr *written;
  const Binding *scope, *row;
  Expr *parents, *stand_in; // the copies: the brackets, and the entry to replace
  Gaps *vectors;            // of its node
} Marked;

// The column that a `row.Name` was last found to mean.
typedef struct {
  const Expr *cell;
  const SourceSheet *sheet;
  int column;
} KnownColumn;

enum { KNOWN_COLUMNS = 251 };

typedef struct {
  Loader *loader;
  Compilation *compilation;
  Reporter *reporter; // NULL in a thread's expander, which is tentative
  bool has_doubt;     // a tentative one has met what only the main one may do
  Arena *arena;       // the compilation's
  Arena scratch, census;
  GHashTable *declared[STMT_LINE]; // for lets with rules, rubrics and templates: Stmt by name
  GHashTable *folded[STMT_LINE]; // likewise: names by their folded form, where that is one's alone
  GHashTable *usable;            // the templates whose placeholders are in order
  GHashTable *open_tasks;        // by name: those to which later rows of this loop add
  GHashTable *sheets;            // by its path's Expr: a loop's sheet
  GHashTable *shared;            // the first copy of each `shared` for each row; or NULL
  GHashTable *variables;         // by name: the loops that have run
  GPtrArray *references;         // copies of names in cells that mean nodes
  GArray *marks;                 // of Marked
  Meaning dropped_na;            // the first cell NA that was left out of parents
  KnownColumn columns[KNOWN_COLUMNS]; // by the cell's address
  size_t bytes_left;

  // While a statement is copied.
  bool failed;
  const Expr *in_shared;
  Gaps parents;
  guint first_mark; // of this node
} Expander;

static inline bool is_tentative(const Expander *e) {
  return !e->reporter;
}

// meanings.c

Diagnostic *complain(Expander *e, Span span, const Binding *scope, Code code, const char *format,
                     ...) G_GNUC_PRINTF(5, 6);
#define ADVISE(e, diagnostic, ...)                                                                 \
  diag_hint(&(e)->compilation->diagnostics, diagnostic, __VA_ARGS__)

// Offers the nearest of `names` as a fix, or else lists them after `lead`.
void advise_among(Expander *e, Diagnostic *d, const char *name, const char *const *names, int count,
                  const char *lead);

Meaning meaning_of(Expander *e, const Expr *expr, const Binding *scope);

// The text of its cell, or NULL if it is none.
static inline const char *meaning_cell(const Meaning *m) {
  return m->expr && m->row && m->column >= 0
             ? source_sheet_cell(m->row->sheet, m->row->row, m->column)
             : NULL;
}

bool is_empty_cell(Expander *e, const Expr *expr, const Binding *scope);

// A copy that stands where the meaning was written, and came from where it ended.
Expr *bound_new(Expander *e, const Meaning *m, ExprKind kind, const char *text);

// Reports about the cell or argument that it ended at.
Diagnostic *complain_of(Expander *e, const Meaning *m, Code code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

void note_meant(Expander *e, Span at, const Expr *declared);

// The declared or built-in name that a cell means, in any letter case; else the cell itself.
const char *spell_declared(Expander *e, StmtKind kind, const char *cell);

// references.c

// Reports a vector's entry that is empty while its parent is not, or the reverse.
void check_gaps(Expander *e, const Gaps *vector);

void resolve_references(Expander *e);

// substitution.c

// What a value is needed as, which decides how a cell is read.
typedef enum {
  ROLE_VALUE,
  ROLE_TEXT,
  ROLE_STATE,
  ROLE_STATES, // a value, whose brackets hold states
  ROLE_NODE,
  ROLE_RUBRIC,
  ROLE_TEMPLATE,
  ROLE_LABEL,
  ROLE_WORD, // of `fixed` or `allow`
} Role;

// The copy has no label and no sibling. After an error it is an EXPR_ERROR, and `failed` is set.
Expr *substitute(Expander *e, const Expr *expr, const Binding *scope, Role role);

// Copies `first` and its siblings, where a cell may hold several or none.
Expr *substitute_several(Expander *e, const Expr *first, const Binding *scope, Role role);

// Also sets the expander's `parents`.
Expr *substitute_parents(Expander *e, const Expr *parents, const Binding *scope);

// The name that a statement declares, or NULL after an error.
Expr *substitute_name(Expander *e, const Stmt *stmt, const Binding *scope);

GHashTable *shared_table_new(Arena *arena);

// loops.c

typedef struct {
  Binding binding;  // for the current turn
  const Expr *next; // entry
  int turns;        // at most; 0 after an error
} LoopRun;

LoopRun loop_begin(Expander *e, const Stmt *loop, const Binding *scope);
bool loop_next(Expander *e, LoopRun *run);

// templates.c

// Finds the task's template, or returns NULL, and gives `inner` its bindings from `arena`.
const Stmt *bind_template(Expander *e, const Stmt *task, const Binding *scope, Arena *arena,
                          const Binding **inner);

// Returns whether tasks can be made from it.
bool check_template(Expander *e, const Stmt *template);

// size.c

// The declaration with which the model would have too many nodes or take too much memory, or NULL.
const Stmt *find_excess(Expander *e, bool *too_many);

// copies.c

// NULL for a field that is left out.
Stmt *copy_member(Expander *e, const Stmt *stmt, const Binding *scope);

// A copy with its name and title; NULL if the name is not known, as for copy_node.
Stmt *copy_named(Expander *e, const Stmt *stmt, const Binding *scope);
Stmt *copy_node(Expander *e, const Stmt *stmt, const Binding *scope);

// Leaves what a statement with a syntax error in its head would: its name.
Stmt *abandon_copy(Stmt *copy);

// Puts `member`, which may be NULL, at `end`, and returns the new end.
Stmt **append_member(Stmt *owner, Stmt **end, Stmt *member);

// many_rows.c

// The nodes of all the loop's rows; or NULL, and nothing has changed, if they must be copied in
// turn.
GPtrArray *copy_rows_at_once(Expander *e, const Stmt *loop, const LoopRun *run);
