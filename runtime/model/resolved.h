// A linked node's numbers as they end up in one variant, after rubrics, shared numbers, groups and
// the calibration; and the parameters that stand behind them.
#pragma once

#include "runtime/model/numbers.h"

typedef struct {
  const char *step, *parent, *group; // each may be NULL; the last has a state of each of the groups
  const char *name;                  // "alpha", "r2" and so on
  double value;                      // a beta includes the shift
  double se;                         // or NAN
} ResolvedNumber;

typedef void (*NumberVisitor)(void *context, const ResolvedNumber *number);

// For the variants from `first` up to `end`: each step's alphas and betas, and then r2, scale,
// guess, slip and shift unless they are 0 in all of the node's variants. With `irt_form`, a
// logistic step with one parent under Compensatory also has its `a` and `b`. Only the standard
// errors need the table of parameters.
void variants_visit_numbers(const Node *node, int first, int end, bool irt_form,
                            NumberVisitor visit, void *context);

// The same for a written table's rows from `first` up to `end`. Each cell is a number, whose state
// stands as the step, and its row as the parent.
void table_visit_cells(const Node *node, size_t first, size_t end, NumberVisitor visit,
                       void *context);

// The standard error of one of a step's numbers, and of scale (or r2), guess, slip or shift. NAN
// unless it follows from just one calibrated parameter.
double variant_number_se(const Node *node, int variant, int number);
double variant_whole_se(const Node *node, int variant, ParameterKind kind, bool as_r2);

// A variant's scale, guess, slip or shift.
static inline double variant_whole_value(const Node *variant, ParameterKind kind) {
  return kind == PARAMETER_SHIFT ? variant->shift : variant->link_numbers[kind - PARAMETER_SCALE];
}

// The model's table of parameters, or NULL if it has none.
static inline const Parameter *node_parameter_table(const Node *node) {
  return node->parameters ? node->parameters - node->first_parameter : NULL;
}

// Some of a node's numbers that stand together, such as one step's alphas.
typedef struct {
  int first, count;
} NumberRun;

static inline NumberRun step_numbers(const Step *step, ParameterKind kind) {
  return (NumberRun){step_first_number(step, kind), step_number_count(step, kind)};
}

static inline NumberRun whole_number(const Node *node, ParameterKind kind) {
  return (NumberRun){node_whole_number(node, kind), 1};
}

// The rest need the table of parameters.

// Adds the parameters that these numbers follow from in a variant or in EVERY_VARIANT, unless
// `found` has them.
void run_find_parameters(const Node *node, int variant, NumberRun run, GPtrArray *found);

// The groups that pick any of these numbers, with bit 1 << g for the node's group g.
unsigned run_groups(const Node *node, NumberRun run);

// Whether a variant is the first of those that agree with it in these groups.
bool variant_leads(const Node *node, int variant, unsigned groups);

// Appends a variant's states in these groups: "Japan, Ann".
void variant_append_states(GString *out, const Node *node, int variant, unsigned groups);

#define ALL_GROUPS (~0U)
