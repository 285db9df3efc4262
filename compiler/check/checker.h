// The checker turns syntax trees into a model. Each file needs only those above it:
//   node_names.c    nodes by name
//   reporting.c     messages and their hints
//   scope_hints.c   hints for unknown names in templates and loops
//   calls.c, states.c, arithmetic.c, values.c, own_rules.c    lets, arithmetic and users' rules
//   cell_values.c, field_values.c, blocks.c    each block by itself
//   declare.c       the four sets of names
//   graph.c         each node's rubric and parents, cycles, and the order of the nodes
//   idle_templates.c   the templates that no task uses
//   resolver.h      each node with its rubric: states, steps and table
//   checks.c        the named checks, on nodes that have no errors
//   parameter_table.c, calibrated.c   the parameters, and the values that a sheet gives them
//   model_checks.c  the named checks on the whole
//   checker.c       the order of all that
// What has been reported is marked as unknown, and whatever depends on it stays silent.
#pragma once

#include "base/suggest.h"
#include "base/text.h"
#include "compiler/expand/reporter.h"
#include "compiler/functions.h"
#include "compiler/load/load.h"
#include "runtime/model/numbers.h"

typedef struct {
  Node *node;
  NodeOrigins *origins;
  Rubric *rubric;
  const Expr **parent_exprs; // where each parent is named; the rubric's name for a bare one
  const char **parent_names; // as written
  States states;
  const Expr *column; // what gives it one that is not its name, or NULL
  bool open_parents;  // how many there are is unknown
  bool failed, in_cycle;
  bool has_children, has_linked_child, finished;
  bool has_values; // its `values` are right
} NodeDecl;

typedef struct {
  Compilation *compilation;
  Loader *loader;
  Run *run;
  bool tables_only, keeps_origins, recalibrating;
  Model *model;
  GArray *uses; // or NULL
  Diagnostics *diagnostics;
  Arena *arena;       // the compilation's
  Arena scratch;      // for what lasts until the check ends
  Arena node_scratch; // for what lasts while one node is worked out
  Arena *written;     // for blocks and their values: one of the first and the last

  GHashTable *nodes, *clashing_nodes; // see node_names.c
  NodeDecl *recent_nodes[251];
  GHashTable *rubrics, *definitions; // by name: Rubric, Definition
  GHashTable *tasks;                 // Stmt by name, without letter case
  GHashTable *broken_names;          // that unreadable statements might declare
  GPtrArray *all_rubrics, *all_definitions;
  NodeDecl *decls; // one for each of the model's nodes
  const Given *model_missing, *calibration;

  Reporter *reporter;
  const Stmt *current;         // the node or task that is being looked at, or NULL
  GHashTable *wrong_anyway;    // statements of rubrics that are wrong whichever node uses them
  GHashTable *faulted;         // statements that the current node has an error for
  GHashTable *state_lists;     // those that are in order, which many nodes share
  GHashTable *keys;            // for finding equal states
  const Diagnostic *displaced; // the last one that is not at the text that it speaks of
  bool lets_too_deep;
  size_t numbers_worked;
  double variant_steps;
  bool tentative, has_doubt; // it changes nothing that is shared, and notes where it would have
  const double *effective_thetas[MAX_STATES + 1];
} Checker;

// checker.c
void check_compilation(Loader *loader, Reporter *reporter, const CompileOptions *options);

// node_names.c
GHashTable *node_names_new(Arena *arena);

// Returns the earlier node that has its name in some letter case, or NULL.
const NodeDecl *node_names_add(Checker *c, NodeDecl *decl);
NodeDecl *node_in_any_case(Checker *c, const char *name);

// The node that `name` means inside `task` (which may be NULL), or NULL.
NodeDecl *find_node(Checker *c, const Task *task, const char *name);

// reporting.c

// Returns NULL if that code has been reported at that place already. Where the span is that of a
// filled-in value of the current instance, the message goes to its cell or argument.
Diagnostic *report(Checker *c, Span span, Code code, const char *format, ...) G_GNUC_PRINTF(4, 5);

// The same for one of several values that may share a span, as the names in one cell do.
Diagnostic *report_at(Checker *c, const Expr *at, Code code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

#define HINT(c, diagnostic, ...) diag_hint((c)->diagnostics, diagnostic, __VA_ARGS__)

// Offers `meant`, unless it is NULL, in place of the text at the diagnostic. Returns whether it
// did.
bool offer(Checker *c, Diagnostic *d, const char *meant);

// Offers the nearest of `names`, or else lists them after `lead` ("its states are").
void offer_among(Checker *c, Diagnostic *d, const char *name, const char *const *names, int count,
                 const char *lead);

// Hints `lead` and then a vector's or list's entries in `brackets` ("()" or "[]"), with `names`
// before them unless that is NULL. Where the diagnostic is at that very text, it is also the fix.
void offer_brackets(Checker *c, Diagnostic *d, const Value *value, const char *brackets,
                    const char *const *names, const char *lead);
const char *rebracket(Checker *c, const Value *value, const char *brackets,
                      const char *const *names);

// The nearest of `builtins` and of a table's keys, or NULL. A flood of messages skips the keys.
const char *nearest_name(Checker *c, const char *name, const char *const *builtins, int count,
                         GHashTable *declared);

// Whether a name that was not found may be declared by something that could not be read.
bool may_be_declared(const Checker *c, const char *name);
bool may_be_node(const Checker *c, const char *name);

// Offers the node that `child` may have meant, or else says how to declare one with `keyword`.
void offer_node(Checker *c, Diagnostic *d, const Node *child, const char *name,
                const char *keyword);

// Whether the number is a plain one. If not, it says that `site` can take no other.
bool check_constant(Checker *c, const Stmt *site, const Value *number);

// "a number", "a vector", ...
const char *describe_value(const Value *value);

// The span of a value, or of the statement's whole value where it lies elsewhere, in a `let`.
Span place_in(const Stmt *stmt, Span span);

// For messages: "item 'Essay'", "'beta' of level 'Full' of rubric 'R'", "line 4".
const char *subject(Checker *c, const Stmt *stmt);
const char *line_of(Checker *c, Span span, Span seen_from);

void note_use(Checker *c, const Expr *at, const Expr *declared);
void note_node_use(Checker *c, const Expr *path, const Node *node);

// scope_hints.c: each is for a name that was not found, and returns whether it gave a hint.
bool offer_in_scope(Checker *c, Diagnostic *d, const Expr *name);
bool hint_no_value(Checker *c, Diagnostic *d, const Expr *name);
bool hint_several_parents(Checker *c, Diagnostic *d, const Expr *name);

// declare.c
void declare_all(Checker *c);

// arithmetic.c: each takes values that are known. `b` is NULL for an operation on one.
Value apply_operation(Checker *c, const Stmt *site, const Expr *expr, Opcode op, const Value *a,
                      const Value *b);
Value apply_shared(Checker *c, const Stmt *site, const Expr *call, const Value *value);
Value apply_pick(Checker *c, const Stmt *site, const Expr *expr, const Value *list);

// values.c

// `site` is the statement that holds the expression. The value is made in place, since copying one
// that has just been written stalls the processor for longer than the rest takes.
void evaluate(Checker *c, const Stmt *site, const Expr *expr, StateMode mode, Value *value);
void check_lets(Checker *c);
void settle(Definition *definition, Value value); // in all modes

// Whether the brackets' entries are all named or all unnamed. If not, it says so.
bool check_naming(Checker *c, const Stmt *site, const Expr *brackets);

// calls.c

// The function that a call names, if the call is in order; else it says why not and returns NULL.
const Function *check_call(Checker *c, const Stmt *site, const Expr *call, bool in_rule);

// own_rules.c
void compile_own_rules(Checker *c);

// Whether it is a user's rule whose error has been reported.
bool is_broken_rule(const Rule *rule);

// blocks.c
Block *read_block(Checker *c, const Stmt *stmt);

// The statement's field, if that may stand there; else it says why not and returns NULL.
const Field *check_field_name(Checker *c, const Stmt *stmt);

// For `fixed` and `allow`: a bit for each name. For `labels`: the names.
unsigned given_bits(const Given *given);
const char *const *given_names(Checker *c, const Given *given, int *count);

// For `options`, `key` and `missing`.
CellTexts given_cells(Checker *c, const Given *given);

// field_values.c

// Evaluates a field and checks its type and range. The value stays unknown if they are wrong.
void read_value(Checker *c, Given *given);

// cell_values.c

// Gives a list of strings, from `first` (which may be NULL) and its later siblings.
Value read_cells(Checker *c, const Stmt *stmt, const Field *field, const Expr *first);

// states.c

// The state that `expr` stands for; else it says why it is none and returns NULL.
const char *read_state(Checker *c, const Stmt *site, const Expr *expr);
States states_of_field(Checker *c, const Given *given);
States states_of_levels(Checker *c, const Block *block);
States default_states(NodeKind kind);
GHashTable *state_lists_new(Arena *arena);
const double *effective_thetas(Checker *c, int count);

// graph.c
void read_rubric(Checker *c, Rubric *rubric);
void connect_node(Checker *c, NodeDecl *decl);
void order_nodes(Checker *c);

// The rubric that a node names; NULL if it is broken, or after saying that there is none.
Rubric *find_rubric(Checker *c, const Stmt *stmt);
Diagnostic *report_no_parent(Checker *c, const Expr *at, const char *name, const Stmt *child);

// idle_templates.c
void check_idle_templates(Checker *c);

// nodes.c
void try_rubric(Checker *c, Rubric *rubric);
void resolve_states(Checker *c, NodeDecl *decl);
void resolve_probabilities(Checker *c, NodeDecl *decl);

// checks.c

// The order of a node's states is judged apart, since its children have a say in that.
void check_node(Checker *c, const NodeDecl *decl);
void check_state_orders(Checker *c);

// Every Term that the checker makes is the start of one of these.
typedef struct {
  Term term;
  const Derivation *from;
} DerivedTerm;

// parameter_table.c, calibrated.c and model_checks.c: each is for a model without errors.
void list_parameters(Checker *c);
void apply_calibration(Checker *c);
void check_model(Checker *c);

// Threads mark what they reach at the same time, and seldom need to.
static inline void mark_reached(const atomic_bool *reached) {
  if (!*reached)
    *(atomic_bool *)reached = true;
}
