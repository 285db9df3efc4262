// Works out one node from its own block and its rubric's. Each file needs only those above it:
//   blame.c            whether a mistake is shown at the node or at its rubric
//   entries.c          matching a list's entries to states, and a vector's to parents
//   response_fields.c  what a response file holds: bounds, codes, options, missing
//   written.c          written tables
//   step_parents.c     q, and parents on levels
//   thresholds.c       the gates of Inhibitor steps
//   alpha_beta.c       alpha and beta against the step's rule
//   steps.c            where each step's rule, threshold, alpha and beta come from
//   link_fields.c      the link and what depends on it: scale, guess, slip, parallel curves
//   kinds.c            grids and groups
//   variants.c         shared numbers, and those that groups pick
//   nodes.c            states, attributes, and the order of the rest
// A rubric is also tried by itself, on a stand-in node whose parents have unknown states.
#pragma once

#include "compiler/check/checker.h"

typedef struct {
  Checker *c;
  NodeDecl *decl;
  Node *node;
  const Block *blocks[LAYERS];  // the second is NULL without a rubric
  const Level **levels[LAYERS]; // by state; NULL where the block has no levels
  bool trial;                   // of a rubric by itself
  bool open_states;             // in a trial, the rubric leaves them to the node
} Resolver;

// One step's value for one setting.
typedef struct {
  const Given *given; // NULL for the default
  const Value *value; // NULL for the default, and where it is unknown
  bool in_list;
} Pick;

static inline bool is_in_level(const Given *given) {
  return given->stmt->owner->kind == STMT_LEVEL;
}

// Whether it is written once for all steps.
static inline bool is_single(const Pick *pick) {
  return pick->given && !pick->in_list && !is_in_level(pick->given);
}

// blame.c

Layer layer_of(const Stmt *stmt);

// Reports "SUBJECT TEXT" about a field, level, table or table line, once for each of them, or
// about the node if `stmt` is NULL. `at` is the expression at fault, or NULL for the name.
Diagnostic *fault(Resolver *r, const Stmt *stmt, const Expr *at, Code code, const char *format, ...)
    G_GNUC_PRINTF(5, 6);

static inline const Given *in_force(const Resolver *r, Setting setting) {
  return given_in(r->blocks, setting);
}

// For a statement that has no use, `because` of the setting `cause` (which may be NULL): it is
// dropped if it is the rubric's and the cause is the node's, and an error otherwise.
Diagnostic *reject(Resolver *r, const Stmt *stmt, const Given *cause, const char *because);

// entries.c

// What a statement calls the node's parents: placeholders in a rubric that has them.
const char *const *parent_names(const Resolver *r, const Stmt *stmt);

// The parent or state that a name in `stmt` means. If there is none, they say so and return -1.
int match_parent(Resolver *r, const Stmt *stmt, const Expr *name);
int match_state(Resolver *r, const Stmt *stmt, const Expr *name, const NodeDecl *of);

// Sets entries[s] for the first `count` states (all of them, or the steps) from a list.
bool match_list(Resolver *r, const Stmt *stmt, const Value *list, int count, const Value **entries);

// Sets entries[k] for each of the node's parents that a named vector names, and NULL for the rest.
bool match_named_vector(Resolver *r, const Stmt *stmt, const Value *vector, const Value **entries);

// Sets entries[k] for each of the node's parents in `parents` from a vector, named or not, that
// must have exactly those; or from a scalar. `step` is the one that it is for, or -1.
bool match_vector(Resolver *r, const Stmt *stmt, const Value *value, const int *parents, int count,
                  int step, const Value **entries);

// 0, 1, 2, ...: all parents in the node's order.
extern const int all_parents[MAX_PARENTS];

// "A and B", as `stmt` would call them.
const char *list_parents(Resolver *r, const Stmt *stmt, const int *parents, int count);
const char *list_steps(Resolver *r);

// "the step 'Full'", or "the node" for a step of -1 or an unnamed one.
const char *describe_step(Resolver *r, int step);

// Whether parent k exists and its states are known; whether all parents' values are.
bool parent_has_states(const Resolver *r, int k);
bool parents_have_values(const Resolver *r);

// link_fields.c
bool resolve_link(Resolver *r);
void resolve_link_fields(Resolver *r);
void check_curves(Resolver *r);

// step_parents.c
bool resolve_step_parents(Resolver *r);

// steps.c
void resolve_steps(Resolver *r);

// thresholds.c and alpha_beta.c: each takes the picks of all steps, and skips the steps whose rule
// is unknown.
void resolve_thresholds(Resolver *r, const Pick *picks, const Pick *rules);
void resolve_parameter(Resolver *r, Setting setting, const Pick *picks);

// written.c
void resolve_table(Resolver *r, const Stmt *table);

// response_fields.c
void resolve_coding(Resolver *r);

// kinds.c
States resolve_grid(Resolver *r); // which gives the values too
void check_span(Resolver *r);
void give_equal_shares(Resolver *r);
bool check_parent_kinds(Resolver *r, const Stmt *table);

// variants.c, for a linked node without errors
void resolve_variants(Resolver *r);

// Notes where one of the node's numbers is written, unless some step's rule is unknown.
static inline void note_number(Resolver *r, int at, const Given *given, const Value *value,
                               double otherwise) {
  if (r->decl->origins->numbers)
    r->decl->origins->numbers[at] =
        (WrittenNumber){value ? value->number : otherwise, given, value};
}
