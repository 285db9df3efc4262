// What the parts of the diff share. Each file needs only those above it:
//   findings.c       the values that are compared, and the findings
//   moves.c          the probabilities of one pair of nodes
//   generated.c      what changed in the template, loop, arguments and cells that make a node
//   causes.c         where a difference was made: there, in the node, its rubric, or a let
//   terms.c          numbers that are shared or that groups pick
//   calibration.c    a node as it is written, and what calibration makes of it
//   freedom.c        what `fit` may do with a pair's parameters
//   compare_steps.c  its rules and parameters
//   compare_nodes.c  its states, parents and fields
//   diff.c           pairs the nodes, and sorts the findings
//   render.c         text and JSON
#pragma once

#include "base/lists.h"
#include "base/text.h"
#include "compiler/diff/diff.h"
#include "compiler/expand/instances.h"
#include "runtime/model/numbers.h"
#include "runtime/tables/links.h"
#include "runtime/tables/rules.h"

#include <math.h>

// Two spellings of one value may differ by this much.
#define DIFF_TOLERANCE 1e-12

enum { UNMATCHED = -1 };

typedef struct Cause {
  const void *item;
  struct Cause *next;
} Cause;

// A node that both models have.
typedef struct {
  Move move;                // between the nodes that are in force
  const Node *nodes[SIDES]; // as they are written, without calibration
  const NodeOrigins *origins[SIDES];
  const int *old_states;   // for each new state; NULL if the states are the same
  bool has_new_parameters; // so its table may have moved
  bool shift_is_told;
  bool has_sources;  // they have been looked for
  uint8_t varied;    // bit 1 << ParameterKind: some number of that kind has a term on either side
  Cause *sources;    // of a generated node: the findings for what it is made from
  Finding *finding;  // for what was changed in its own text
  Cause *new_thetas; // the findings that changed what its children see: its values or states
  int *old_parents;  // for each new parent, or UNMATCHED
} Pair;

typedef struct {
  const Compilation *sides[SIDES];
  GPtrArray *findings;
  Arena *arena;
  Pair **pairs;              // by the new nodes' indices; NULL for those that were added
  GHashTable *changed_under; // by definition's name: the changed ones that it depends on
  GHashTable *rubrics;       // by name: whether its wording has changed
  GHashTable *shared;        // the findings that are not a node's, by "what name"
  GHashTable *told;          // their differences, so that each is added once
  Finding *calibration;      // NULL until it has a difference
  int *old_shared;           // by the new index of a shared parameter: its old one, or UNMATCHED
  bool *is_kept;             // by the old index: whether a new one is matched with it
} Comparison;

static inline bool same_number(double a, double b) {
  return a == b || fabs(a - b) <= DIFF_TOLERANCE * fmax(1, fmin(fabs(a), fabs(b)));
}

static inline int old_state(const Pair *pair, int state) {
  return pair->old_states ? pair->old_states[state] : state;
}

static inline Datum number_datum(double number) {
  return (Datum){DATUM_NUMBER, .number = number};
}

static inline Datum text_datum(DatumKind kind, const char *text) {
  return (Datum){text ? kind : DATUM_NONE, .text = text};
}

static inline Datum names_datum(const char *const *names, int count) {
  return (Datum){DATUM_NAMES, count, .names = names};
}

// A grid stands in place of the states.
static inline Datum states_datum(const Node *node) {
  return node->span > 0 ? (Datum){0} : names_datum(node->states, node->n_states);
}

static inline bool is_varied(const Pair *pair, ParameterKind kind) {
  return pair->varied >> kind & 1;
}

// Its parents but for the groups that pick its numbers.
static inline int listed_parents(const Node *node) {
  return node->n_parents - node->n_groups;
}

// findings.c

bool same_datum(const Datum *a, const Datum *b);

// A step's parents, or with NULL the node's.
Datum parents_datum(Comparison *c, const Node *node, const Step *step);
bool differs(const Difference *difference);

// A value as it is written, with any that follow it, on one line. `value` may be NULL.
Datum source_datum(Comparison *c, const Expr *value);

// The names in a fixed order, for sets.
Datum sorted_names(Comparison *c, const char *const *names, int count);

Finding *new_finding(Comparison *c, FindingKind kind, const char *what, const char *name);

// The finding for anything but a pair's own text, which is made when first asked for.
Finding *shared_finding(Comparison *c, const char *what, const char *name);

void add_difference(Comparison *c, Finding *finding, const Difference *difference);
void add_difference_once(Comparison *c, Finding *finding, const Difference *difference);
void add_reached(Finding *finding, const Pair *pair);

// The larger comes first.
int compare_sizes(double a, double b);

// Puts Moves in that order, and drops repeats.
void sort_moves(GPtrArray *moves);

// Lists of causes hold the names of definitions, or findings.
Cause *with_cause(Comparison *c, Cause *list, const void *item);

// generated.c

// The findings for all that differs in how the pair is generated. NULL if that is not how both come
// about, or if the difference is best shown on the node itself.
Cause *changed_sources(Comparison *c, const Pair *pair);

// Where the row begins from which a node or task has its name; nowhere without one.
Span declaring_row(const Stmt *declaration);

// calibration.c

// A model's nodes without its calibration.
const Node *written_nodes(Comparison *c, Side side);
void compare_calibration(Comparison *c, Pair *pair);

// After the moves are known, for two written tables.
void compare_tables(Comparison *c, Pair *pair);

// compare_nodes.c

void match_pair(Comparison *c, Pair *pair);
void compare_pair(Comparison *c, Pair *pair);

// compare_steps.c

void compare_steps(Comparison *c, Pair *pair);

// After the moves are known: the differences that only they can show.
void compare_outcome(Comparison *c, Pair *pair);

// Whether the table must be worked out to know if it has moved.
bool may_have_moved(const Comparison *c, const Pair *pair);

// freedom.c

void compare_freedom(Comparison *c, Pair *pair);

// For a pair whose tables are equal: whether they would part if both had the same other parameters.
bool parts_when_fitted(Comparison *c, const Pair *pair);

// moves.c

// It may run for several pairs at once.
void find_move(const Comparison *c, Pair *pair);

// Whether two stand-ins for a pair's nodes have different tables.
bool tables_differ(const Comparison *c, const Pair *pair, const Node *old, const Node *now);

// causes.c

// The two sides of one step; the old one is NULL for a step that is new.
typedef struct {
  const Step *steps[SIDES];
  const StepOrigins *origins[SIDES];
} StepPair;

StepPair step_pair(const Pair *pair, int step);

// Where a value is written on each side: a field, level or table, and the part of it that counts.
typedef struct {
  const Stmt *stmts[SIDES];
  const Expr *values[SIDES]; // NULL for the whole statement

  // Or NULL: a rule that keeps its name and has another body, however the node comes to name it.
  const char *rule;
} Wording;

// Adds a difference to the finding of the text that made it.
void tell(Comparison *c, Pair *pair, Wording wording, Difference difference);

// The same for a beta, which the shift moves too.
void tell_beta(Comparison *c, Pair *pair, Wording wording, Difference difference);

// The same for the value of a shared number, whose wording is the call of `shared`.
void tell_shared(Comparison *c, Pair *pair, Wording wording, Difference difference);

Wording field_wording(const Pair *pair, Setting setting);
Wording step_wording(const StepPair *p, Setting setting);

// For what is the node's own doing, wherever it is written.
Wording own_wording(const Pair *pair);

// terms.c

// Pairs the shared numbers of the two models. The nodes have been paired.
void match_shared(Comparison *c);

// The indices of the shared numbers that a pair's node uses, with repeats. The caller frees them.
GArray *shared_in(const Comparison *c, const Pair *pair, Side side);
uint8_t varied_kinds(const Pair *pair);

// One of a node's numbers as it is written, and a beta without the shift.
typedef struct {
  Datum plain; // none if it has a term, or if the node has no such number
  const Term *term;
} Operand;

Operand step_operand(const Node *node, const Step *step, ParameterKind kind, int slot);

// `where` has the field, step and parent.
void compare_operands(Comparison *c, Pair *pair, Wording wording, Difference where,
                      const Operand operands[SIDES]);

// The scale, guess, slip and shift where they are varied, and the values of shared numbers.
void compare_terms(Comparison *c, Pair *pair);
