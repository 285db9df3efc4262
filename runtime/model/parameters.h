// The model's table of parameters. A node's table follows from its numbers, and each number is one
// parameter, or a term over several. Fitting, calibration, diff and export all go by this table.
#pragma once

#include "base/source.h"
#include "runtime/tables/rules.h"

enum { ALL_STEPS = -1, NO_PARENT = -1, NO_PARAMETER = -1 };

// How a setting is written: `ln_alpha`, `intercept` and `r2` are the three that are not plain.
typedef enum { SPELLING_PLAIN, SPELLING_LOGARITHM, SPELLING_NEGATED, SPELLING_R2 } Spelling;

// The setting for a number in that spelling, and the reverse. Not for `r2`.
double spelling_to_setting(Spelling spelling, double written);
double spelling_from_setting(Spelling spelling, double setting);

// A shared one has the kind, spelling and group with which it first reaches a node.
struct Parameter {
  ParameterKind kind; // a written table is one entry, whose cells stay in the node
  Spelling spelling;
  int step;      // or ALL_STEPS, if it is written once for all that do not say otherwise
  int parent;    // among the node's, or NO_PARENT
  int n_numbers; // that it reaches
  bool held;     // by `fixed`, or because moving it would mean nothing
  bool calibrated;

  // These are in its spelling, and a beta is without the shift.
  double value;  // in force
  double source; // as written, or by default
  double se;     // or NAN

  int node;           // by index: whose it is, or the first that it reaches
  const char *shared; // its name, such as "Severity[Ann]"; NULL for a node's own
  const char *group;  // the state of a group that picks it, or NULL
  Span written;       // its entry, or else the value that it comes from; nowhere for a default
};

// "alpha", "ln_alpha", "intercept" and so on.
const char *parameter_name(const Parameter *parameter);

// NULL where it is not of one step among several, or not of one parent.
const char *parameter_step(const Model *model, const Parameter *parameter);
const char *parameter_parent(const Model *model, const Parameter *parameter);

// Appends a node's own with the language's brackets: "beta[Full](Reading)", "shift[Ann]".
void parameter_append(GString *out, const Model *model, const Parameter *parameter);

// A node's numbers are each step's alphas and then its betas, and last its scale, guess, slip and
// shift.
enum { WHOLE_NUMBERS = PARAMETER_TABLE - PARAMETER_SCALE };

static inline int node_number_count(const Node *node) {
  const Step *last = &node->steps[node->n_steps - 1];
  return last->first_number + step_alpha_count(last) + step_beta_count(last) + WHOLE_NUMBERS;
}

static inline int node_whole_number(const Node *node, ParameterKind kind) {
  return node_number_count(node) - (int)(PARAMETER_TABLE - kind);
}

// Which setting a number belongs to.
ParameterKind node_number_kind(const Node *node, int number);

// Where the step's alphas or betas begin among the node's numbers, and how many they are.
static inline int step_first_number(const Step *step, ParameterKind kind) {
  return step->first_number + (kind == PARAMETER_BETA ? step_alpha_count(step) : 0);
}

static inline int step_number_count(const Step *step, ParameterKind kind) {
  return kind == PARAMETER_BETA ? step_beta_count(step) : step_alpha_count(step);
}

// The rule's `derive`, into derivatives that are laid out like the node's numbers.
static inline void step_derive(const Step *step, const Rows *rows, const double *z_gradient,
                               double *by_number) {
  step->rule->derive(step, rows, z_gradient,
                     (StepGradient){by_number + step_first_number(step, PARAMETER_ALPHA),
                                    by_number + step_first_number(step, PARAMETER_BETA)});
}

// The parent that one of those belongs to, or NO_PARENT for a scalar.
static inline int step_number_parent(const Step *step, ParameterKind kind, int slot) {
  Shape shape = kind == PARAMETER_BETA ? step->rule->beta : step->rule->alpha;
  return shape == SHAPE_VECTOR ? step->parents[slot] : NO_PARENT;
}

// Whether a fit could move it. A plain alpha of 0 or infinite beta says that the parent is out.
bool step_number_moves(const Node *node, const Step *step, ParameterKind kind, int slot);

// Whether the step takes its alpha or beta from a value for all steps.
bool step_shares(const Node *node, const Step *step, ParameterKind kind);

// The node's own parameter for its scale, guess, slip, shift or table. NULL if it has none, and for
// a number that has a term.
const Parameter *node_parameter(const Node *node, ParameterKind kind);
